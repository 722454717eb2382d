#include <QApplication>
#include <QImageWriter>

#include <cstdlib>

#include "app/command_line.h"
#include "app/terminal.h"
#include "core/document/address.h"
#include "core/io/program.h"
#include "ui/common/text.h"
#include "ui/window/main_window.h"

namespace loupe::app {
namespace {

constexpr int error_status = 2;

void require_display() {
#if defined(Q_OS_UNIX) && !defined(Q_OS_MACOS)
    for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
        if (!qEnvironmentVariableIsEmpty(variable)) return;
    }
    throw Error(ErrorKind::NotFound,
                "there is no display for the window; the subcommands need none (see `tensorloupe --help`)");
#endif
}

/// Qt aborts when it cannot reach the display.
void report_qt_message(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
    tell(message.simplified().toStdString());
    if (type == QtFatalMsg) std::_Exit(error_status);
}

std::vector<ui::OpenRequest> requests_of(const WindowOptions& options) {
    std::vector<ui::OpenRequest> requests;
    for (const std::string& text : options.addresses) {
        const Address address = Address::parse(text);
        requests.push_back({.path = address.path,
                            .tensor_name = address.tensor_name ? address.tensor_name : options.tensor_name,
                            .view = options.view,
                            .options = options.opening});
        if (options.mode) requests.back().mode = ui::mode_named(*options.mode);
    }
    return requests;
}

/// Ends the program once the picture is saved, or at the first failure.
void screenshot_when_settled(ui::MainWindow& window, const std::string& path) {
    const auto fail = [](const std::string& message) {
        tell(message);
        std::_Exit(error_status);
    };
    const auto take = [&window, path, fail] {
        if (!window.is_settled()) return;
        QImageWriter writer(ui::text_of(path));
        if (!writer.write(window.grab().toImage()))
            fail(path + ": cannot save the screenshot: " + writer.errorString().toStdString());
        QApplication::exit();
    };
    QObject::connect(&window, &ui::MainWindow::failed, [fail](const QString& message) { fail(message.toStdString()); });
    QObject::connect(&window, &ui::MainWindow::settled, &window, take, Qt::QueuedConnection);
    QMetaObject::invokeMethod(&window, take, Qt::QueuedConnection);
}

int run(std::span<char*> arguments) {
    const WindowOptions options = parse_window_command_line(arguments);
    options.resources.apply();
    require_display();
    // A file size limit then fails the save, instead of ending the process with the edits in it.
    platform::survive_failed_writes();
    qInstallMessageHandler(report_qt_message);

    int own_name_only = 1;
    const QApplication application(own_name_only, arguments.data());
    QApplication::setApplicationName("Tensorloupe");
    QApplication::setApplicationVersion(LOUPE_VERSION);
    ui::Services services(options.resources.memory_bytes, options.resources.make_residency());
    ui::MainWindow window(services);
    if (options.screenshot) screenshot_when_settled(window, *options.screenshot);
    window.open(requests_of(options));
    window.show();
    if (!options.screenshot) window.offer_left_over_edits();
    return QApplication::exec();
}

}  // namespace
}  // namespace loupe::app

int main(int argc, char** argv) {
    try {
        return loupe::app::run(loupe::platform::utf8_arguments(argc, argv));
    } catch (...) {
        loupe::app::tell(loupe::Error::from(std::current_exception()).what());
        return loupe::app::error_status;
    }
}
