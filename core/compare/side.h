#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/compare/pairing.h"
#include "core/tensor/source.h"

namespace loupe {
class Document;
}  // namespace loupe

// All of this may do I/O.
namespace loupe::compare {

/// The tensors of A, or of B.
struct Side {
    /// For messages.
    std::string file_name;
    std::vector<Entry> entries;
    /// A tensor through a view expression. Safe from several threads. A mistake in the view has its span.
    std::function<SourcePtr(const std::string& name, const std::string& view)> open;
};

/// With the unsaved edits that each tensor has when it is opened. It leaves nothing open in the document.
Side present_side(std::shared_ptr<const Document> document, const std::stop_token& stop = {});

/// The file as it was opened or last saved, without the unsaved edits to its values and its structure.
Side saved_side(const Document& document, const std::stop_token& stop = {});

/// What saving would change, with the present side as A and the saved one as B: the tensors that were edited,
/// replaced, renamed, added or removed. A renamed one pairs with its old name. It reads no values.
std::vector<Pair> unsaved_pairs(const Document& document, const Side& present, const Side& saved,
                                const std::stop_token& stop = {});

}  // namespace loupe::compare
