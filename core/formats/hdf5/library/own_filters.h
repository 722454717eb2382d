#pragma once

namespace loupe::hdf5 {

/// Lends the library our third-party filters, for the values that only it can read. Needs a Turn.
void register_own_filters();

}  // namespace loupe::hdf5
