#pragma once

#include "core/formats/formats.h"

namespace loupe {

/// CSV, TSV and other tables in text.
Format text_table_format();

}  // namespace loupe
