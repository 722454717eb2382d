#pragma once

namespace loupe::app {

// The self-contained Linux bundle carries data that a system may lack. In any other installation these do nothing.

/// Points Qt's libraries at that data where the system has none. Call it before there is a QApplication or a thread.
void prepare_bundled_data();

/// Adds the window's fonts, unless they are installed. Call it once there is a QApplication.
void add_bundled_fonts();

}  // namespace loupe::app
