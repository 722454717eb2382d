#include <algorithm>
#include <map>
#include <mutex>

#include "core/formats/zarr/node.h"
#include "core/formats/zarr/store/store.h"
#include "core/io/zip/directory.h"
#include "core/io/zip/zip_writer.h"

namespace loupe::zarr {
namespace {

/// Writes the archive anew: what is put, and then the members that remain.
class ZipStoreWriter final : public StoreWriter {
public:
    ZipStoreWriter(const ZipArchive& archive, std::string root, const FileWriter& file, Progress& progress)
        : archive_(archive), root_(std::move(root)), zip_(file, progress), progress_(progress) {
        for (const ZipMember& member : archive.members()) kept_.emplace(member.name, &member);
        zip_.copy_prefix(archive);
    }

    void move(const std::string& from_key, const std::string& to_key) override {
        const std::lock_guard lock(mutex_);
        const std::string from = child_key(root_, from_key);
        for (const auto& [name, member] : take_within(from)) {
            kept_.insert_or_assign(child_key(root_, to_key) + name.substr(from.size()), member);
        }
    }

    void remove(const std::string& key) override {
        const std::lock_guard lock(mutex_);
        kept_.erase(child_key(root_, key));
        take_within(child_key(root_, key));
    }

    void put(const std::string& key, std::span<const std::byte> content) override {
        const std::string name = child_key(root_, key);
        const ZipContent whole{std::ssize(content), [&](const FileWriter& member) { member.write(0, content); }};
        const std::lock_guard lock(mutex_);
        const auto old = kept_.extract(name);
        old ? zip_.replace(archive_, *old.mapped(), name, whole) : zip_.add(name, whole);
    }

    const FileWriter* try_create(const std::string& /*key*/) override { return nullptr; }

    void finish() override {
        for (const auto& [name, member] : kept_) progress_.expect(member->packed_bytes);
        for (const auto& [name, member] : kept_) zip_.copy(archive_, *member, name);
        zip_.finish(archive_.directory().comment);
    }

private:
    using Members = std::map<std::string, const ZipMember*>;

    Members take_within(const std::string& folder) {
        const std::string start = folder + '/';
        Members taken;
        for (auto next = kept_.lower_bound(start); next != kept_.end() && next->first.starts_with(start);) {
            taken.insert(kept_.extract(next++));
        }
        return taken;
    }

    const ZipArchive& archive_;
    std::string root_;
    ZipWriter zip_;
    Progress& progress_;
    std::mutex mutex_;
    Members kept_;
};

class ZipStore final : public Store {
public:
    ZipStore(std::shared_ptr<const File> file, ZipArchivePtr archive, std::string root)
        : file_(std::move(file)), archive_(std::move(archive)), root_(std::move(root)) {
        for (const ZipMember& member : archive_->members()) names_.emplace_back(member.name);
        std::ranges::sort(names_);
    }

    std::optional<Value> get(const std::string& key) const override {
        const ZipMember* const member = archive_->find(child_key(root_, key));
        if (member == nullptr) return std::nullopt;
        return Value{archive_->content(*member), static_cast<std::uint64_t>(member - archive_->members().data())};
    }

    bool contains(const std::string& key) const override { return archive_->find(child_key(root_, key)) != nullptr; }

    bool list(const std::string& folder, const Visitor& visit) const override {
        std::string start = child_key(root_, folder);
        if (!start.empty()) start += '/';
        const auto first_from = [&](std::string_view name) { return std::ranges::lower_bound(names_, name); };
        for (auto next = first_from(start); next != names_.end() && next->starts_with(start);) {
            const std::size_t slash = next->find('/', start.size());
            const bool is_folder = slash != std::string_view::npos;
            const std::string name(next->substr(0, slash).substr(start.size()));
            if (is_key(name) && name != resource_forks && !visit(name, is_folder)) return false;
            // '0' follows '/'.
            next = is_folder ? first_from(start + name + '0') : next + 1;
        }
        return true;
    }

    // The document watches the archive itself.
    void require_unchanged(const std::string& /*key*/) const override {}

    std::unique_ptr<StoreWriter> writer(Transaction& transaction, Progress& progress) const override {
        return std::make_unique<ZipStoreWriter>(*archive_, root_, transaction.rewrite(*file_), progress);
    }

    /// A folder that macOS adds to archives.
    static constexpr std::string_view resource_forks = "__MACOSX";

private:
    std::shared_ptr<const File> file_;
    ZipArchivePtr archive_;
    std::string root_;
    std::vector<std::string_view> names_;
};

/// The deepest folder that holds all the metadata, if there is any.
std::optional<std::string> root_in(const ZipArchive& archive) {
    std::optional<std::string> root;
    for (const ZipMember& member : archive.members()) {
        const std::string& name = member.name;
        if (!is_node_file(last_part(name)) || name.starts_with(ZipStore::resource_forks)) continue;
        if (!root) root = parent_key(name);
        const auto common_bytes = static_cast<std::size_t>(std::ranges::mismatch(*root, name).in1 - root->begin());
        if (common_bytes < root->size() || name[common_bytes] != '/') root = parent_key(root->substr(0, common_bytes));
    }
    return root;
}

}  // namespace

StorePtr zip_store(const Input& input) {
    ZipArchivePtr archive = ZipArchive::open_if_zip(input.file());
    std::optional<std::string> root = archive ? root_in(*archive) : std::nullopt;
    return root ? std::make_shared<ZipStore>(input.file(), std::move(archive), *std::move(root)) : nullptr;
}

}  // namespace loupe::zarr
