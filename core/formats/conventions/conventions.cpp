#include "core/formats/conventions/conventions.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <set>

#include "core/formats/conventions/cf.h"
#include "core/formats/conventions/matlab.h"
#include "core/formats/conventions/nexus.h"
#include "core/formats/text.h"

namespace loupe::conventions {
namespace {

/// How far a file is searched for a sign of CF. Without one, its other entries cost nothing.
constexpr std::size_t most_probed_tensors = 24;
constexpr int most_probed_groups = 6;

bool is_cf_file(const Container& container, const std::stop_token& stop) {
    std::deque<std::string> groups{""};
    std::size_t left = most_probed_tensors;
    for (int probed = 0; probed < most_probed_groups && left > 0 && !groups.empty(); ++probed, groups.pop_front()) {
        const std::vector<Entry> entries = first_entries(container, groups.front(), left, stop);
        const Node group(container, groups.front());
        // In a damaged file, each further question might take until the HDF5 library is given up on.
        if (group.is_unreadable() || suggests_cf(group)) return suggests_cf(group);
        for (const Entry& entry : entries) {
            throw_if_stopped(stop);
            if (entry.is_group) {
                groups.push_back(entry.name);
                continue;
            }
            const Node tensor(container, entry.name);
            if (tensor.is_unreadable() || suggests_cf(tensor)) return suggests_cf(tensor);
            --left;
        }
    }
    return false;
}

std::size_t leaf_start(const std::string& path) {
    return path.rfind('/') + 1;
}

bool has_netcdf_prefix(const std::string& name) {
    return leaf_of(name).starts_with(non_coordinate_prefix);
}

/// An interpretation, and the stored entry that it is of.
struct Interpreted {
    Node node;
    Meaning meaning;

    std::string name() const {
        std::string stem = node.name();
        if (has_netcdf_prefix(stem)) stem.erase(leaf_start(stem), non_coordinate_prefix.size());
        // A store may be a single array, whose name is empty.
        return stem + (stem.empty() ? "(" : " (") + std::string(meaning.word) + ")";
    }
};

class ConventionalContainer final : public Container {
public:
    ConventionalContainer(std::unique_ptr<Container> stored, const Input& input)
        : stored_(std::move(stored)),
          file_name_(input.name()),
          is_matlab_(input.file() && input.file()->read_start(7) == "MATLAB ") {}

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        // Two threads may both probe, so that neither waits for one that it cannot cancel.
        if (!is_matlab_ && !is_probed_) {
            is_cf_ = is_cf_file(*stored_, stop);
            is_probed_ = true;
        }
        if (!is_matlab_ && !is_cf_) return stored_->list(group, found, stop);
        const auto with_meaning = [&](Entry entry) {
            const std::string name = entry.name;
            const bool may_have_one = entry.error.empty() && (is_matlab_ || !entry.is_group);
            found(std::move(entry));
            const std::optional<Interpreted> interpreted = may_have_one ? interpret(name) : std::nullopt;
            if (interpreted && !is_stored(interpreted->name())) found(entry_of(*interpreted));
        };
        stored_->list(group, with_meaning, stop);
    }

    StoredTensor open(const std::string& name) const override {
        const std::optional<Interpreted> interpreted = find(name);
        if (!interpreted) return stored_->open(name);
        const std::string& base = interpreted->node.name();
        StoredTensor tensor{.storage_id = "meaning of " + base,
                            .storage = values_of(*interpreted),
                            .storage_text = interpreted->meaning.how,
                            .read_only_reason = "it is not stored, but made from '" + base + "'; edit that"};
        tensor.layout = Layout::row_major(tensor.storage->shape());
        if (interpreted->meaning.word != "dense") tensor.warning = stored_->open(base).warning;
        return tensor;
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        const std::optional<Interpreted> interpreted = find(name);
        std::vector<Attribute> all = stored_->attributes(interpreted ? interpreted->node.name() : name);
        std::erase_if(all, [](const Attribute& attribute) { return is_netcdf_bookkeeping(attribute.name); });
        if (!interpreted) return all;
        // They describe the raw values. Exported with these, they would be applied a second time.
        for (Attribute& attribute : all) attribute.exact = nullptr;
        return all;
    }

    std::vector<AxisInfo> axes(const std::string& name) const override {
        if (is_matlab_) return find(name) ? std::vector<AxisInfo>() : stored_->axes(name);
        const std::optional<Interpreted> interpreted = find(name);
        const Node node = interpreted ? interpreted->node : Node(*stored_, name);
        std::vector<AxisInfo> axes = stored_->axes(node.name());
        const SourcePtr values = node.try_values();
        if (!values) return axes;
        add_cf_axes(node, values->shape(), axes);
        add_nexus_axes(node, values->shape(), axes);
        if (interpreted && interpreted->meaning.word == "text" && !axes.empty()) axes.pop_back();
        return axes;
    }

    std::optional<std::string> default_tensor() const override {
        const std::optional<std::string> own = stored_->default_tensor();
        return own || is_matlab_ ? own : nexus_default(Node(*stored_, ""));
    }

    std::string obstacle(const StructureEdit& edit) const override {
        {
            const std::lock_guard lock(mutex_);
            if (edit.kind != StructureEdit::Kind::Add && offered_.contains(edit.name)) {
                return "it is not stored, but made from the entry beside it";
            }
        }
        return stored_->obstacle(edit);
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        stored_->save(changes, transaction, progress);
    }

private:
    std::optional<Interpreted> interpret(const std::string& stored_name) const {
        const Node node(*stored_, stored_name);
        std::optional<Meaning> meaning = is_matlab_ ? matlab_meaning(node) : cf_meaning(node);
        if (SourcePtr values = !meaning && has_netcdf_prefix(stored_name) ? node.try_values() : nullptr) {
            meaning = Meaning{"variable", "under its name in netCDF", [values] { return values; }};
        }
        return meaning ? std::optional(Interpreted{node, *meaning}) : std::nullopt;
    }

    /// A stored entry comes before an interpretation of the same name.
    std::optional<Interpreted> find(std::string name) const {
        name.erase(0, name.find_first_not_of('/'));
        const std::size_t bracket = name.rfind('(');
        if (!name.ends_with(')') || bracket == std::string::npos || is_stored(name)) return std::nullopt;
        const std::string stem = name.substr(0, std::max<std::size_t>(bracket, 1) - 1);
        for (const std::string& base : {stem, std::string(stem).insert(leaf_start(stem), non_coordinate_prefix)}) {
            std::optional<Interpreted> interpreted = interpret(base);
            if (interpreted && interpreted->name() == name) return interpreted;
        }
        return std::nullopt;
    }

    bool is_stored(const std::string& name) const {
        try {
            stored_->attributes(name);
            return true;
        } catch (const Error& error) {
            return error.kind() != ErrorKind::NotFound;
        }
    }

    SourcePtr values_of(const Interpreted& interpreted) const {
        {
            const std::lock_guard lock(mutex_);
            offered_.insert(interpreted.name());
        }
        try {
            return interpreted.meaning.open();
        } catch (const Error& error) {
            throw error.about(file_name_);
        }
    }

    Entry entry_of(const Interpreted& interpreted) const {
        Entry entry{.name = interpreted.name(), .is_interpretation = true};
        try {
            const SourcePtr values = values_of(interpreted);
            entry.dtype_name = values->dtype().name();
            entry.shape = values->shape();
        } catch (const Error& error) {
            entry.error = abbreviated(std::string_view(error.what()).substr(file_name_.size() + 2), 4096);
        }
        return entry;
    }

    std::unique_ptr<Container> stored_;
    std::string file_name_;
    bool is_matlab_;
    mutable std::atomic<bool> is_probed_ = false;
    mutable std::atomic<bool> is_cf_ = false;
    mutable std::mutex mutex_;
    /// The interpretations that were listed or opened.
    mutable std::set<std::string> offered_;
};

}  // namespace
}  // namespace loupe::conventions

namespace loupe {

std::unique_ptr<Container> with_conventions(std::unique_ptr<Container> stored, const Input& input) {
    return std::make_unique<conventions::ConventionalContainer>(std::move(stored), input);
}

void require_stored_name(const std::string& name) {
    for (const char* ending : {"(MATLAB)", "(text)", "(dense)", "(decoded)", "(variable)"}) {
        if (!name.ends_with(ending)) continue;
        throw Error(ErrorKind::NotImplemented, "'" + name + "' is not stored; take the Python for the entry beside it");
    }
}

}  // namespace loupe
