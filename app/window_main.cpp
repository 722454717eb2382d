#include <QApplication>
#include <QImageWriter>
#include <QScopeGuard>

#include <algorithm>
#include <cstdlib>

#include "app/bundled_data.h"
#include "app/command_line.h"
#include "app/display.h"
#include "app/link/open_message.h"
#include "app/link/window_link.h"
#include "app/terminal.h"
#include "core/document/address.h"
#include "core/io/program.h"
#include "core/jobs/machine.h"
#include "ui/common/text.h"
#include "ui/main/main_window.h"

namespace loupe::app {
namespace {

/// Long enough for a window that is still starting.
constexpr std::chrono::seconds running_window_patience{4};

std::vector<ui::OpenRequest> requests_of(const WindowOptions& options) {
    std::vector<ui::OpenRequest> requests;
    for (const std::string& text : options.addresses) {
        const Address address = Address::parse(text);
        requests.push_back({.path = address.path,
                            .tensor_name = address.tensor_name ? address.tensor_name : options.tensor_name,
                            .view = options.view,
                            .options = options.opening,
                            .compares = options.compares});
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
        // Nothing is left to save, and taking the window apart would only keep the caller waiting.
        std::_Exit(0);
    };
    QObject::connect(&window, &ui::MainWindow::failed, [fail](const QString& message) { fail(message.toStdString()); });
    QObject::connect(&window, &ui::MainWindow::settled, &window, take, Qt::QueuedConnection);
    QMetaObject::invokeMethod(&window, take, Qt::QueuedConnection);
}

int run(std::span<char*> arguments) {
    const WindowOptions options = parse_window_command_line(arguments);
    const std::vector<ui::OpenRequest> requests = requests_of(options);
    WindowLink link(options.screenshot ? std::string() : WindowLink::usual_name());
    if (!options.needs_own_window && !requests.empty() && std::ranges::all_of(requests, can_be_sent) &&
        link.hand_over("open", open_message(requests), running_window_patience)) {
        tell("opened in the running window; --new-window starts another");
        return 0;
    }
    options.resources.apply();
    // A file size limit then fails the save, instead of ending the process with the edits in it.
    platform::survive_failed_writes();

    QApplication::setApplicationName("Tensorloupe");
    QApplication::setApplicationVersion(LOUPE_VERSION);
    QApplication::setDesktopFileName("org.tensorloupe.Tensorloupe");
    prepare_bundled_data();
    const auto application = connect_to_display(arguments.data(), options);
    add_bundled_fonts();
    ui::Services services(options.resources.memory_bytes, options.resources.make_residency());
    ui::MainWindow window(services);
    if (options.screenshot) screenshot_when_settled(window, *options.screenshot);
    window.open(requests);
    window.show();
    if (options.screenshot) return QApplication::exec();

    window.offer_left_over_edits();
    window.tell_of_settings();
    QObject while_listening;
    const auto stop_listening = qScopeGuard([&link] { link.close(); });
    take_files(link, while_listening, window);
    return QApplication::exec();
}

}  // namespace
}  // namespace loupe::app

int main(int argc, char** argv) {
    loupe::platform::keep_freed_pages();
    loupe::platform::use_one_heap();
    try {
        return loupe::app::run(loupe::platform::utf8_arguments(argc, argv));
    } catch (...) {
        loupe::app::tell(loupe::Error::from(std::current_exception()).what());
        return loupe::app::error_status;
    }
}
