#pragma once

#include <QJsonObject>
#include <QObject>

#include <functional>
#include <map>
#include <thread>

#include "core/io/local_socket.h"

namespace loupe::app {

using platform::Deadline;
using platform::LocalConnection;
using platform::LocalListener;

/// Carries requests from a program that starts to the window that is running. docs/window.md has the protocol.
/// If the system refuses a socket, every start simply gets a window of its own.
class WindowLink {
public:
    static constexpr int protocol_version = 1;

    /// Checks a request, and returns what carries it out. It throws an Error to refuse.
    using Handler = std::function<std::function<void()>(const QJsonObject& request)>;

    /// That of the user's present display. Empty, which links nothing, where nobody could see the window.
    static std::string usual_name();

    explicit WindowLink(std::string name) : name_(std::move(name)) {}
    ~WindowLink() { close(); }

    /// Returns whether a running window has taken the request. If there is none, this link is the one that listens
    /// from now on, so of several that start together, one gets all the requests.
    bool hand_over(const QString& kind, QJsonObject request, std::chrono::milliseconds patience);
    /// Listens, unless another does. Returns whether this one does.
    bool claim();

    /// Calls the handlers on the thread of `context`, by the requests' kinds, whenever this link listens.
    void serve(QObject& context, std::map<QString, Handler> handlers);
    /// Before `context` goes.
    void close();

private:
    void start_serving();
    void answer(const LocalConnection& connection, const QJsonObject& request) const;

    std::string name_;
    std::unique_ptr<LocalListener> listener_;
    QObject* context_ = nullptr;
    std::map<QString, Handler> handlers_;
    std::thread thread_;
};

}  // namespace loupe::app
