#pragma once

#include <QJsonObject>

#include <vector>

#include "app/link/window_link.h"
#include "ui/models/workspace.h"

namespace loupe::ui {
class MainWindow;
}

/// The request "open" of the window's link.
namespace loupe::app {

/// Whether another process would find the same file. It would not for /dev/stdin, and might not for s3:// or hf://.
bool can_be_sent(const ui::OpenRequest& request);
/// With absolute paths, and with what lets the receiver come to the front.
QJsonObject open_message(const std::vector<ui::OpenRequest>& requests);
/// Throws InvalidArgument for a message that makes no sense.
std::vector<ui::OpenRequest> requests_in(const QJsonObject& message);
/// Has the window open the files that later starts send, until the link is closed.
void take_files(WindowLink& link, QObject& context, ui::MainWindow& window);

}  // namespace loupe::app
