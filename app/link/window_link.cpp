#include "app/link/window_link.h"

#include <QJsonDocument>
#include <QtEndian>

#include <array>
#include <optional>
#include <system_error>

#include "app/display.h"
#include "core/tensor/error.h"

namespace loupe::app {
namespace {

using namespace std::chrono_literals;

constexpr quint32 longest_message_bytes = 16 << 20;

Deadline after(std::chrono::milliseconds span) {
    return Deadline::clock::now() + span;
}

bool send_message(const LocalConnection& connection, QJsonObject message, Deadline deadline) {
    message["version"] = WindowLink::protocol_version;
    std::string bytes(sizeof(quint32), '\0');
    const QByteArray json = QJsonDocument(message).toJson(QJsonDocument::Compact);
    qToLittleEndian(static_cast<quint32>(json.size()), bytes.data());
    return connection.write(bytes + json.toStdString(), deadline);
}

/// What is no JSON object comes as an empty one.
std::optional<QJsonObject> receive_message(const LocalConnection& connection, Deadline deadline) {
    std::array<char, sizeof(quint32)> length{};
    if (!connection.read(length, deadline)) return std::nullopt;
    const auto size_bytes = qFromLittleEndian<quint32>(length.data());
    if (size_bytes > longest_message_bytes) return std::nullopt;
    QByteArray json(size_bytes, '\0');
    if (!connection.read({json.data(), size_bytes}, deadline)) return std::nullopt;
    return QJsonDocument::fromJson(json).object();
}

}  // namespace

std::string WindowLink::usual_name() {
    const QByteArray platform = qgetenv("QT_QPA_PLATFORM");
    if (platform.startsWith("offscreen") || platform.startsWith("minimal") || !names_a_display()) return {};
    QByteArray display = qgetenv("WAYLAND_DISPLAY") + ' ' + qgetenv("DISPLAY");
    // ":1.0" is ":1".
    if (display.endsWith(".0")) display.chop(2);
    // FNV-1a, since every build must arrive at the same name.
    std::uint32_t hash = 0x811c9dc5;
    for (const char byte : display) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x1000193;
    return "window-" + std::to_string(hash);
}

bool WindowLink::hand_over(const QString& kind, QJsonObject request, std::chrono::milliseconds patience) {
    if (name_.empty()) return false;
    request["request"] = kind;
    try {
        for (const Deadline deadline = after(patience); Deadline::clock::now() < deadline;) {
            if ((listener_ = LocalListener::claim(name_))) {
                start_serving();
                return false;
            }
            if (const auto connection = LocalConnection::to(name_);
                connection && send_message(*connection, request, deadline)) {
                if (const auto reply = receive_message(*connection, deadline)) return reply->value("taken").toBool();
            }
            // The other one is starting or ending.
            std::this_thread::sleep_for(10ms);
        }
    } catch (const std::system_error&) {
        return false;
    }
    return false;
}

bool WindowLink::claim() {
    try {
        if (!listener_ && !name_.empty()) listener_ = LocalListener::claim(name_);
    } catch (const std::system_error&) {
        return false;
    }
    start_serving();
    return listener_ != nullptr;
}

void WindowLink::serve(QObject& context, std::map<QString, Handler> handlers) {
    context_ = &context;
    handlers_ = std::move(handlers);
    start_serving();
}

void WindowLink::start_serving() {
    if (!listener_ || context_ == nullptr || thread_.joinable()) return;
    thread_ = std::thread([this] {
        try {
            while (const std::shared_ptr<LocalConnection> connection = listener_->accept()) {
                const auto request = receive_message(*connection, after(1s));
                if (!request) continue;
                QMetaObject::invokeMethod(
                    context_, [this, connection, request] { answer(*connection, *request); }, Qt::QueuedConnection);
            }
        } catch (const std::system_error&) {
            return;  // Those who get no answer open a window of their own.
        }
    });
}

void WindowLink::answer(const LocalConnection& connection, const QJsonObject& request) const {
    try {
        if (request["version"].toInt() != protocol_version)
            throw_invalid("this window speaks version " + std::to_string(protocol_version));
        const auto handler = handlers_.find(request["request"].toString());
        if (handler == handlers_.end()) throw_invalid("this window does not know that request");
        const std::function<void()> carry_out = handler->second(request);
        // A sender that has stopped waiting has opened a window of its own.
        if (send_message(connection, {{"taken", true}}, after(0ms))) carry_out();
    } catch (const Error& error) {
        send_message(connection, {{"taken", false}, {"reason", error.what()}}, after(0ms));
    }
}

void WindowLink::close() {
    if (thread_.joinable()) {
        listener_->stop();
        thread_.join();
    }
    listener_.reset();
    context_ = nullptr;
    handlers_.clear();
}

}  // namespace loupe::app
