#pragma once

#include "core/remote/transfer.h"

namespace loupe::remote {

/// Follows redirects, and tries again with growing pauses after a time-out, a broken connection, 429 or a 5xx.
/// Those it throws as Io in the end; any other status it returns. Errors name no file.
Reply fetch(Request request);

/// "403 Forbidden"
std::string status_text(long status);

}  // namespace loupe::remote
