#pragma once

#include "core/document/document.h"

namespace loupe {

/// A tensor that no file holds, such as a difference.
struct ComputedTensor {
    std::string name;
    SourcePtr values;
    /// For people: how it is made.
    std::string recipe;
    /// One for each axis, or none.
    std::vector<AxisInfo> axes;
    /// As in StoredTensor.
    std::string warning;
};

/// A document over such tensors, so that they can be shown and exported as those of a file are. It goes by the name and
/// path of `input`, and can be neither edited nor saved. It may do I/O.
std::shared_ptr<Document> computed_document(InputPtr input, std::vector<ComputedTensor> tensors,
                                            std::string read_only_reason);
bool is_computed(const Document& document);

}  // namespace loupe
