#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace loupe::test {

/// Serves a folder on the loopback interface, with ranges and ETags, and misbehaves on request.
class WebServer {
public:
    struct Request {
        /// With the query.
        std::string target;
        /// By their names in lower case.
        std::map<std::string, std::string> headers;

        bool has(const std::string& header) const { return headers.contains(header); }
    };
    struct Reply {
        /// 0 hangs up, and -1 keeps silent until the server ends.
        int status = 200;
        std::map<std::string, std::string> headers;
        std::string body;
    };
    /// It may change the reply that the folder gives. Calls take turns.
    using Meddler = std::function<void(const Request&, Reply&)>;

    explicit WebServer(std::filesystem::path folder);
    ~WebServer();
    WebServer(const WebServer&) = delete;
    WebServer& operator=(const WebServer&) = delete;

    std::string url(const std::string& path = {}) const {
        return "http://127.0.0.1:" + std::to_string(port_) + "/" + path;
    }
    void meddle(Meddler meddler);
    /// As a server that knows no ranges would answer.
    Reply whole_file(const std::string& target) const { return reply_to({target}); }

    // These count from the last `forget`.
    std::vector<Request> requests() const;
    std::int64_t sent_bytes() const;
    void forget();

private:
    Reply reply_to(const Request& request) const;
    void serve(int connection, const std::stop_token& stop);

    std::filesystem::path folder_;
    int listener_;
    int port_ = 0;
    mutable std::mutex mutex_;
    Meddler meddler_;
    std::vector<Request> requests_;
    std::int64_t sent_bytes_ = 0;
    std::jthread acceptor_;
};

}  // namespace loupe::test
