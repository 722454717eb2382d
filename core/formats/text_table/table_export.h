#pragma once

#include "core/formats/exporter.h"

namespace loupe::text_table {

/// UTF-8, with commas in a .csv file and tabs in the others.
extern const Exporter exporter;

}  // namespace loupe::text_table
