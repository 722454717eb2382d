#include "core/formats/changes.h"

#include <algorithm>

namespace loupe {

std::vector<PlannedTensor> plan_tensors(const std::vector<std::string>& names,
                                        const std::vector<StructureEdit>& edits) {
    using Kind = StructureEdit::Kind;
    std::vector<PlannedTensor> tensors;
    tensors.reserve(names.size());
    for (const std::string& name : names) tensors.push_back({name, name});
    for (const StructureEdit& edit : edits) {
        const auto is_it = [&](const PlannedTensor& tensor) { return tensor.name == edit.name; };
        // In a flat format, "a" and "a/b" may both be tensors.
        const bool is_group = std::ranges::none_of(tensors, is_it);
        const auto is_meant = [&](const PlannedTensor& tensor) {
            return is_group ? tensor.name.starts_with(edit.name + "/") : is_it(tensor);
        };
        if (edit.kind == Kind::Add) tensors.push_back({edit.name, std::nullopt, edit.values});
        if (edit.kind == Kind::Remove) std::erase_if(tensors, is_meant);
        for (PlannedTensor& tensor : tensors) {
            if (edit.kind == Kind::Rename && is_meant(tensor)) tensor.name.replace(0, edit.name.size(), edit.text);
            if (edit.kind == Kind::Replace && is_it(tensor)) tensor.new_values = edit.values;
        }
    }
    return tensors;
}

}  // namespace loupe
