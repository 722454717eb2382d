#pragma once

#include <QApplication>

#include <memory>

#include "app/options.h"

namespace loupe::app {

/// Whether the environment has one to try.
bool names_a_display();

/// Starts Qt. Where it finds no display that it can use, this says what to do instead, and ends the process.
std::unique_ptr<QApplication> connect_to_display(char** program_name, const WindowOptions& options);

}  // namespace loupe::app
