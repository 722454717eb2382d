#pragma once

#include "app/opened_file.h"

namespace loupe::app {

void run_list(const OpenedFile& file);

}  // namespace loupe::app
