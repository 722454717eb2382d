#include "core/formats/live/live.h"

#include <map>
#include <set>

#include "core/formats/live/write_back.h"
#include "core/formats/text.h"
#include "core/jobs/current_stop.h"

namespace loupe {
namespace live {
namespace {

constexpr const char* only_values = "only the values of a Python array can be changed; export it first";

class LiveContainer final : public Container {
public:
    explicit LiveContainer(InputPtr input) : input_(std::move(input)), session_(input_->live()) {
        for (const Json& named : session_->description().at("names").as_list()) {
            const std::string name = abbreviated(named.at("name").as_text(), SIZE_MAX);
            if (by_name_.emplace(name, &named).second) names_.push_back(name);
        }
    }

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        const std::string prefix = group.empty() ? "" : group + "/";
        std::set<std::string> groups;
        for (const std::string& name : names_) {
            throw_if_stopped(stop);
            if (!name.starts_with(prefix)) continue;
            const std::size_t slash = name.find('/', prefix.size() + 1);
            if (slash == std::string::npos) {
                found(entry_of(name));
            } else if (groups.insert(name.substr(0, slash)).second) {
                found({.name = name.substr(0, slash), .is_group = true});
            }
        }
    }

    StoredTensor open(const std::string& name) const override {
        const Array array = array_named(name);
        const SourcePtr in_python = array_source(array);
        const SourcePtr on_gpu = try_gpu_source(array, in_python, input_->options().open_gpu_memory);
        const std::string kind = abbreviated(array.facts()["kind"].text, 100);
        return {.storage_id = name,
                .storage = on_gpu ? on_gpu : in_python,
                .layout = Layout::row_major(in_python->shape()),
                .storage_text = kind + (on_gpu ? ", mapped from Python" : ", in Python"),
                .read_only_reason = abbreviated(array.facts()["read_only"].text, 200)};
    }

    std::vector<Attribute> attributes(const std::string& /*name*/) const override { return {}; }

    std::vector<AxisInfo> axes(const std::string& name) const override {
        const Array array = array_named(name);
        std::vector<AxisInfo> all;
        for (const Json& axis : array.facts()["axes"].items) {
            AxisInfo& info =
                all.emplace_back(AxisInfo{abbreviated(axis["name"].text, 200), abbreviated(axis["units"].text, 200)});
            if (!axis["coordinates"].is_null())
                info.coordinates = array_source({session_, axis["coordinates"].as_integer(), array.subject});
        }
        return all;
    }

    std::string obstacle(const StructureEdit& /*edit*/) const override { return only_values; }

    void save(const Changes& /*changes*/, Transaction& /*transaction*/, Progress& /*progress*/) const override {
        throw Error(ErrorKind::NotImplemented, "it is no file; export it to make one");
    }

    void write_back(const Changes& changes, Progress& progress, const std::function<void()>& committing) const {
        const StopScope scope(progress.stop());
        Connection connection = session_->connect();
        for (const StorageChange& change : changes.values) progress.expect(change.values->shape().num_elements());
        for (const StorageChange& change : changes.values)
            send_edits(connection, array_named(change.tensor_name), change, progress);
        throw_if_stopped(progress.stop());
        committing();
        // From here on, only Python's answer tells what has become of the array.
        std::stop_source never;
        const StopScope uninterrupted(never.get_token());
        connection.send(session_->request("commit", 0));
        connection.receive();
    }

private:
    Array array_named(const std::string& name) const {
        const std::string subject = input_->name() + (name.empty() ? "" : ": " + name);
        const auto found = by_name_.find(name);
        if (found == by_name_.end())
            throw Error(ErrorKind::NotFound, input_->name() + ": there is no tensor '" + name + "'");
        if (const Json& error = (*found->second)["error"]; !error.is_null())
            throw Error(ErrorKind::NotImplemented, subject + ": " + abbreviated(error.text, 1000));
        return {session_, found->second->at("tensor").as_integer(), subject};
    }

    Entry entry_of(const std::string& name) const {
        Entry entry{.name = name};
        try {
            const Array array = array_named(name);
            entry.shape = array.shape();
            entry.dtype_name = array.dtype().name();
        } catch (const Error& error) {
            entry.error = without_subject(without_subject(error.what(), input_->name()), name);
        }
        return entry;
    }

    InputPtr input_;
    SessionPtr session_;
    /// In Python's order.
    std::vector<std::string> names_;
    std::map<std::string, const Json*> by_name_;
};

std::unique_ptr<Container> open_live(InputPtr input) {
    return std::make_unique<LiveContainer>(std::move(input));
}

}  // namespace

void write_back(const Container& container, const Changes& changes, Progress& progress,
                const std::function<void()>& committing) {
    dynamic_cast<const LiveContainer&>(container).write_back(changes, progress, committing);
}

}  // namespace live

const Format& live_format() {
    static constexpr Format format{.name = "Python array", .open = live::open_live};
    return format;
}

}  // namespace loupe
