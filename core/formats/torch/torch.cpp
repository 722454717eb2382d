#include "core/formats/torch/torch.h"

#include <map>

#include "core/formats/torch/checkpoint.h"
#include "core/formats/torch/torch_python.h"
#include "core/io/zip/zip_save.h"

namespace loupe {
namespace torch {
namespace {

class TorchContainer final : public Container {
public:
    explicit TorchContainer(std::shared_ptr<const File> file)
        : file_(std::move(file)), checkpoint_(Checkpoint::read(file_)) {}

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        checkpoint_.tree->list(group, found, stop);
    }

    StoredTensor open(const std::string& name) const override { return checkpoint_.tree->open(name); }

    std::vector<Attribute> attributes(const std::string& name) const override {
        return checkpoint_.tree->attributes(name);
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        std::map<std::string, std::vector<const StorageChange*>> by_member;
        for (const StorageChange& change : changes.values) {
            by_member[array_of(change).buffer->origin.member].push_back(&change);
        }
        ZipChanges zip_changes;
        for (const auto& [member, own] : by_member) {
            zip_changes.amended[member] = [this, &own = own, &progress](const FileWriter& content) {
                for (const StorageChange* change : own) array_of(*change).patch(content, *change, progress);
            };
        }
        if (checkpoint_.archive) return save_zip(*file_, *checkpoint_.archive, zip_changes, transaction, progress);
        for (const auto& [member, patch] : zip_changes.amended) patch(transaction.amend(*file_));
    }

private:
    const pickle::Array& array_of(const StorageChange& change) const {
        const pickle::Leaf& leaf = checkpoint_.tree->leaf(change.tensor_name);
        if (leaf.array) return *leaf.array;
        throw Error(ErrorKind::NotImplemented, file_->name() + ": tensor '" + change.tensor_name + "' is read-only");
    }

    std::shared_ptr<const File> file_;
    Checkpoint checkpoint_;
};

bool is_checkpoint(const Input& input) {
    return Checkpoint::is_one(input.file());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): Format sets the signature.
std::unique_ptr<Container> open_checkpoint(InputPtr input) {
    return std::make_unique<TorchContainer>(input->file());
}

}  // namespace
}  // namespace torch

Format torch_format() {
    return {"PyTorch or pickle", "pt pth bin ckpt ptl pkl pickle joblib", torch::is_checkpoint, torch::open_checkpoint,
            torch::checkpoint_in_python};
}

}  // namespace loupe
