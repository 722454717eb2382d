#pragma once

#include <vector>

#include "core/document/document.h"

namespace loupe {

/// A tensor with its unsaved edits, only to be read. It leaves nothing open in the document.
OpenTensor peek_tensor(const Document& document, const std::string& name);

/// Whether any value of a view of this storage comes from an element that was never written.
bool has_unwritten(const Draft& draft, const ViewMap& view, const std::stop_token& stop = {});

bool says_something(const AxisInfo& axis);

/// A tensor's axes as a view leaves them: sliced and reordered. `view` starts on that tensor. Empty if none remains.
std::vector<AxisInfo> axes_in_view(const std::vector<AxisInfo>& axes, const ViewMap& view);

}  // namespace loupe
