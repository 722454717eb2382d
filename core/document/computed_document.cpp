#include "core/document/computed_document.h"

#include <algorithm>

#include "core/document/document_state.h"

namespace loupe {
namespace {

constexpr Format computed_format{.name = "of computed values"};

class ComputedContainer final : public Container {
public:
    ComputedContainer(std::vector<ComputedTensor> tensors, std::string read_only_reason)
        : tensors_(std::move(tensors)), read_only_reason_(std::move(read_only_reason)) {}

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& /*stop*/) const override {
        if (!group.empty()) return;
        for (const ComputedTensor& tensor : tensors_)
            found({.name = tensor.name, .dtype_name = tensor.values->dtype().name(), .shape = tensor.values->shape()});
    }

    StoredTensor open(const std::string& name) const override {
        const ComputedTensor& tensor = named(name);
        return {.storage_id = name,
                .storage = tensor.values,
                .layout = Layout::row_major(tensor.values->shape()),
                .storage_text = tensor.recipe,
                .read_only_reason = read_only_reason_,
                .warning = tensor.warning};
    }

    std::vector<Attribute> attributes(const std::string& /*name*/) const override { return {}; }
    std::vector<AxisInfo> axes(const std::string& name) const override { return named(name).axes; }
    std::string obstacle(const StructureEdit& /*edit*/) const override { return read_only_reason_; }

    void save(const Changes& /*changes*/, Transaction& /*transaction*/, Progress& /*progress*/) const override {
        throw Error(ErrorKind::NotImplemented, read_only_reason_);
    }

private:
    const ComputedTensor& named(const std::string& name) const {
        const auto found = std::ranges::find(tensors_, name, &ComputedTensor::name);
        if (found == tensors_.end()) throw Error(ErrorKind::NotFound, "there is no tensor '" + name + "'");
        return *found;
    }

    std::vector<ComputedTensor> tensors_;
    std::string read_only_reason_;
};

}  // namespace

std::shared_ptr<Document> computed_document(InputPtr input, std::vector<ComputedTensor> tensors,
                                            std::string read_only_reason) {
    auto state = std::make_unique<Document::State>();
    state->format = &computed_format;
    state->first_path = input->path();
    state->base.container = std::make_shared<ComputedContainer>(std::move(tensors), std::move(read_only_reason));
    state->base.watch = std::make_shared<DiskWatch>(input);
    state->base.input = std::move(input);
    state->set_structure({});
    return Document::State::document_over(std::move(state));
}

bool is_computed(const Document& document) {
    return &document.format() == &computed_format;
}

}  // namespace loupe
