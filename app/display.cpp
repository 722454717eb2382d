#include "app/display.h"

#include <cstdlib>
#include <mutex>

#include "app/terminal.h"

namespace loupe::app {
namespace {

/// Qt's message handler takes no state of its own.
struct Connecting {
    std::mutex mutex;
    std::string advice;
    QStringList messages;
} connecting;

std::string advice_for(const WindowOptions& options) {
    return options.screenshot ? "for a screenshot without one, set QT_QPA_PLATFORM=offscreen"
                              : "the subcommands need none: try `tensorloupe ls FILE` or `tensorloupe stats FILE`, or "
                                "see `tensorloupe --help`";
}

[[noreturn]] void give_up(const std::string& cause) {
    tell(cause + "; " + connecting.advice);
    std::_Exit(error_status);
}

/// What newer Qts say of every window that is off screen, and of the "C" locale, which they deal with.
bool is_noise(const QString& message) {
    return message.contains("does not support propagateSizeHints") || message.startsWith("Detected locale");
}

void report_message(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
    if (!is_noise(message)) tell(message.simplified().toStdString());
    if (type == QtFatalMsg) std::_Exit(error_status);
}

/// When the display cannot be reached, Qt says so, then blames its plugins, and aborts.
void hold_message(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
    const std::lock_guard lock(connecting.mutex);
    if (!is_noise(message)) connecting.messages << message.simplified();
    if (type != QtFatalMsg) return;
    for (const auto& [sign, variable] :
         {std::pair{"connect to display", "DISPLAY"}, {"wl_display", "WAYLAND_DISPLAY"}}) {
        if (connecting.messages.filter(sign).isEmpty()) continue;
        give_up(qEnvironmentVariableIsEmpty(variable)
                    ? "there is no display for the window"
                    : "cannot reach the display '" + qgetenv(variable).toStdString() + "'");
    }
    for (const QString& held : connecting.messages) tell(held.toStdString());
    give_up("the window cannot use any display");
}

}  // namespace

bool names_a_display() {
#if defined(Q_OS_UNIX) && !defined(Q_OS_MACOS)
    return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
           !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
#else
    return true;
#endif
}

std::unique_ptr<QApplication> connect_to_display(char** program_name, const WindowOptions& options) {
    connecting.advice = advice_for(options);
    if (!names_a_display()) give_up("there is no display for the window");
    // The application keeps a reference to it.
    static int argument_count = 1;
    qInstallMessageHandler(hold_message);
    auto application = std::make_unique<QApplication>(argument_count, program_name);
    qInstallMessageHandler(report_message);
    const std::lock_guard lock(connecting.mutex);
    for (const QString& held : connecting.messages) tell(held.toStdString());
    return application;
}

}  // namespace loupe::app
