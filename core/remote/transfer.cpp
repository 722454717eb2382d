#include "core/remote/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "core/io/io_error.h"
#include "core/io/program.h"
#include "core/jobs/current_stop.h"
#include "core/remote/curl_library.h"
#include "core/remote/url.h"
#include "core/tensor/utf8.h"

namespace loupe::remote {
namespace {

constexpr long usual_timeout_seconds = 20;
/// Of an error page, which is read only for the cause that it names.
constexpr std::int64_t most_complaint_bytes = 16 << 10;

long timeout_seconds() {
    const long chosen = std::atol(platform::environment_variable("TENSORLOUPE_HTTP_TIMEOUT").value_or("").c_str());
    return chosen > 0 ? chosen : usual_timeout_seconds;
}

/// A libcurl that was built elsewhere looks for them where that system has them. Empty leaves the choice to it.
std::string certificates_file() {
    for (const char* name : {"CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE"}) {
        if (std::string chosen = platform::environment_variable(name).value_or(""); !chosen.empty()) return chosen;
    }
    for (const char* path :
         {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
        if (std::error_code unknown; std::filesystem::exists(path_from_text(path), unknown)) return path;
    }
    return {};
}

/// A handle keeps its connections open, so handles are lent out and never destroyed.
std::shared_ptr<CURL> borrow_handle() {
    struct Idle {
        std::mutex mutex;
        std::vector<CURL*> handles;
    };
    static auto& idle = *new Idle;
    const CurlLibrary& curl = curl_library();
    const std::lock_guard lock(idle.mutex);
    CURL* const handle = idle.handles.empty() ? curl.easy_init() : idle.handles.back();
    if (handle == nullptr) throw std::bad_alloc();
    if (!idle.handles.empty()) idle.handles.pop_back();
    return {handle, [&curl](CURL* used) {
                curl.easy_reset(used);
                const std::lock_guard returning(idle.mutex);
                idle.handles.push_back(used);
            }};
}

bool may_pass(CURLcode code) {
    constexpr std::array passing{
        CURLE_OPERATION_TIMEDOUT, CURLE_COULDNT_CONNECT, CURLE_PARTIAL_FILE,      CURLE_GOT_NOTHING, CURLE_SEND_ERROR,
        CURLE_RECV_ERROR,         CURLE_HTTP2,           CURLE_SSL_CONNECT_ERROR, CURLE_HTTP2_STREAM};
    return std::ranges::count(passing, code) > 0;
}

class Exchange {
public:
    explicit Exchange(const Request& request) : request_(request), reply_{.url = request.url} {}

    Reply run() {
        const auto headers = header_list();
        set(CURLOPT_HTTPHEADER, headers.get());
        describe_request();
        listen();
        const CURLcode code = curl_.easy_perform(handle_.get());
        if (thrown_) std::rethrow_exception(thrown_);
        throw_if_stopped(stop_);
        if (code != CURLE_OK && !reply_.is_cut) return {.failure = cause_of(code), .may_pass = may_pass(code)};
        reply_.status = status();
        const char* target = nullptr;
        curl_.easy_getinfo(handle_.get(), CURLINFO_REDIRECT_URL, &target);
        if (target != nullptr) reply_.redirect_url = target;
        return std::move(reply_);
    }

private:
    template <class Value>
    void set(CURLoption option, Value value) {
        curl_.easy_setopt(handle_.get(), option, value);
    }

    long status() const {
        long number = 0;
        curl_.easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &number);
        return number;
    }

    /// libcurl's longer message could quote the URL, and so a signature.
    std::string cause_of(CURLcode code) const {
        if (code == CURLE_OPERATION_TIMEDOUT) return fmt::format("no answer came for {} s", timeout_seconds());
        if (code == CURLE_PEER_FAILED_VERIFICATION)
            return "its certificate cannot be trusted; SSL_CERT_FILE names the authorities to trust";
        return curl_.easy_strerror(code);
    }

    std::shared_ptr<curl_slist> header_list() const {
        // A range of packed content could not be unpacked.
        curl_slist* list = curl_.slist_append(nullptr, "Accept-Encoding: identity");
        for (const std::string& header : request_.credentials.headers) list = curl_.slist_append(list, header.c_str());
        return {list, curl_.slist_free_all};
    }

    void describe_request() {
        set(CURLOPT_URL, request_.url.c_str());
        set(CURLOPT_PATH_AS_IS, 1L);
        set(CURLOPT_USERAGENT, "tensorloupe");
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_BUFFERSIZE, 256L << 10);
        set(CURLOPT_CONNECTTIMEOUT, timeout_seconds());
        set(CURLOPT_LOW_SPEED_TIME, timeout_seconds());
        set(CURLOPT_LOW_SPEED_LIMIT, 1L);
        if (const std::string file = certificates_file(); !file.empty()) set(CURLOPT_CAINFO, file.c_str());
        if (const auto range = request_.range) {
            const std::int64_t last = range->offset_bytes + range->size_bytes - 1;
            set(CURLOPT_RANGE, fmt::format("{}-{}", range->offset_bytes, last).c_str());
        }
        const Credentials& credentials = request_.credentials;
        if (credentials.user.empty() && credentials.password.empty()) return;
        set(CURLOPT_USERNAME, credentials.user.c_str());
        set(CURLOPT_PASSWORD, credentials.password.c_str());
        if (!credentials.s3_region.empty())
            set(CURLOPT_AWS_SIGV4, ("aws:amz:" + credentials.s3_region + ":s3").c_str());
    }

    /// No exception may pass through libcurl.
    template <bool (Exchange::*Take)(std::string_view)>
    static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* exchange) noexcept {
        auto& self = *static_cast<Exchange*>(exchange);
        try {
            return (self.*Take)({bytes, count}) ? count : 0;
        } catch (...) {
            self.thrown_ = std::current_exception();
            return 0;
        }
    }

    void listen() {
        const curl_xferinfo_callback is_stopped = [](void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
            return static_cast<int>(static_cast<std::stop_token*>(stop)->stop_requested());
        };
        set(CURLOPT_NOPROGRESS, 0L);
        set(CURLOPT_XFERINFOFUNCTION, is_stopped);
        set(CURLOPT_XFERINFODATA, &stop_);
        set(CURLOPT_HEADERFUNCTION, &receive<&Exchange::take_header>);
        set(CURLOPT_HEADERDATA, this);
        set(CURLOPT_WRITEFUNCTION, &receive<&Exchange::take_body>);
        set(CURLOPT_WRITEDATA, this);
    }

    bool take_header(std::string_view line) {
        // A proxy's answer comes before the server's.
        if (line.starts_with("HTTP/")) reply_.headers.clear();
        const std::size_t colon = line.find(':');
        const std::size_t start = line.find_first_not_of(" \t\r\n", colon + 1);
        if (colon == std::string_view::npos || start == std::string_view::npos) return true;
        const std::string name = lower_case(line.substr(0, colon));
        reply_.headers[name] = line.substr(start, line.find_last_not_of(" \t\r\n") + 1 - start);
        return true;
    }

    bool take_body(std::string_view piece) {
        if (request_.sink && status() == 200) {
            request_.sink(reply_, std::exchange(sunk_bytes_, sunk_bytes_ + std::ssize(piece)), piece);
            return true;
        }
        const std::int64_t most_bytes = status() < 400 ? request_.most_body_bytes : most_complaint_bytes;
        const std::int64_t announced_bytes = reply_.number_in("content-length").value_or(0);
        reply_.is_cut =
            std::max<std::int64_t>(announced_bytes, std::ssize(reply_.body) + std::ssize(piece)) > most_bytes;
        if (reply_.is_cut) return false;
        if (reply_.body.empty()) reply_.body.reserve(static_cast<std::size_t>(announced_bytes));
        reply_.body += piece;
        return true;
    }

    const CurlLibrary& curl_ = curl_library();
    const std::shared_ptr<CURL> handle_ = borrow_handle();
    const Request& request_;
    std::stop_token stop_ = current_stop();
    Reply reply_;
    std::int64_t sunk_bytes_ = 0;
    std::exception_ptr thrown_;
};

}  // namespace

std::string Reply::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? found->second : "";
}

std::optional<std::int64_t> Reply::number_in(const std::string& name) const {
    const std::string text = header(name);
    std::int64_t number = -1;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number >= 0 ? std::optional(number) : std::nullopt;
}

Reply transfer(const Request& request) {
    throw_if_stopped(current_stop());
    return Exchange(request).run();
}

}  // namespace loupe::remote
