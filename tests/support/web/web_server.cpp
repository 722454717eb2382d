#include "tests/support/web/web_server.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>

#include "core/formats/text.h"
#include "core/io/posix_calls.h"
#include "core/remote/url.h"

namespace loupe::test {
namespace {

bool waits_for_bytes(int socket, const std::stop_token& stop) {
    pollfd wanted{socket, POLLIN, 0};
    while (!stop.stop_requested()) {
        if (::poll(&wanted, 1, 10) > 0) return true;
    }
    return false;
}

WebServer::Request request_in(const std::string& head) {
    std::istringstream lines(head);
    WebServer::Request request;
    std::string line;
    lines >> line >> request.target;
    while (std::getline(lines, line, '\r')) {
        const std::size_t colon = line.find(": ");
        if (colon != std::string::npos) request.headers[lower_case(line.substr(1, colon - 1))] = line.substr(colon + 2);
    }
    return request;
}

}  // namespace

WebServer::WebServer(std::filesystem::path folder)
    : folder_(std::move(folder)), listener_(::socket(AF_INET, SOCK_STREAM, 0)) {
    std::signal(SIGPIPE, SIG_IGN);
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    platform::checked([&] { return ::bind(listener_, reinterpret_cast<sockaddr*>(&address), size); });
    platform::checked([&] { return ::listen(listener_, 128); });
    ::getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size);
    port_ = ntohs(address.sin_port);
    acceptor_ = std::jthread([this](const std::stop_token& stop) {
        std::vector<std::jthread> servers;
        while (waits_for_bytes(listener_, stop))
            servers.emplace_back(
                [this, stop, connection = ::accept(listener_, nullptr, nullptr)] { serve(connection, stop); });
    });
}

WebServer::~WebServer() {
    acceptor_ = {};
    ::close(listener_);
}

void WebServer::meddle(Meddler meddler) {
    const std::lock_guard lock(mutex_);
    meddler_ = std::move(meddler);
}

std::vector<WebServer::Request> WebServer::requests() const {
    const std::lock_guard lock(mutex_);
    return requests_;
}

std::int64_t WebServer::sent_bytes() const {
    const std::lock_guard lock(mutex_);
    return sent_bytes_;
}

void WebServer::forget() {
    const std::lock_guard lock(mutex_);
    requests_.clear();
    sent_bytes_ = 0;
}

WebServer::Reply WebServer::reply_to(const Request& request) const {
    const std::filesystem::path path =
        folder_ / remote::percent_decoded(request.target.substr(1, request.target.find('?') - 1));
    if (!std::filesystem::is_regular_file(path)) return {404};
    const auto size = static_cast<long long>(std::filesystem::file_size(path));
    const auto written = std::filesystem::last_write_time(path).time_since_epoch().count();
    Reply reply{200, {{"ETag", fmt::format("\"{}\"", static_cast<long long>(written))}}};
    long long first = 0;
    long long last = size - 1;
    if (request.has("range") &&
        std::sscanf(request.headers.at("range").c_str(), "bytes=%lld-%lld", &first, &last) == 2) {
        if (first >= size) return {416, {{"Content-Range", fmt::format("bytes */{}", size)}}};
        last = std::min(last, size - 1);
        reply.status = 206;
        reply.headers["Content-Range"] = fmt::format("bytes {}-{}/{}", first, last, size);
    }
    reply.body.resize(static_cast<std::size_t>(last - first + 1));
    std::ifstream(path, std::ios::binary).seekg(first).read(reply.body.data(), std::ssize(reply.body));
    return reply;
}

void WebServer::serve(int connection, const std::stop_token& stop) {
    const platform::OwnedDescriptor socket(connection);
    for (std::string head; waits_for_bytes(socket, stop);) {
        std::array<char, 4096> some{};
        const ssize_t count = ::recv(socket, some.data(), some.size(), 0);
        if (count <= 0) return;
        if (!head.append(some.data(), count).ends_with("\r\n\r\n")) continue;
        const Request request = request_in(std::exchange(head, {}));
        Reply reply = reply_to(request);
        std::unique_lock lock(mutex_);
        if (meddler_) meddler_(request, reply);
        requests_.push_back(request);
        sent_bytes_ += std::ssize(reply.body);
        lock.unlock();
        if (reply.status < 0) continue;
        if (reply.status == 0) return;
        std::string bytes = fmt::format("HTTP/1.1 {} -\r\nContent-Length: {}\r\n", reply.status, reply.body.size());
        for (const auto& [name, value] : reply.headers) bytes += fmt::format("{}: {}\r\n", name, value);
        bytes.append("\r\n").append(reply.body);
        if (::send(socket, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) return;
    }
}

}  // namespace loupe::test
