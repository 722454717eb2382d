#include "core/remote/http.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "core/jobs/current_stop.h"
#include "core/remote/url.h"
#include "core/tensor/error.h"

namespace loupe::remote {
namespace {

using namespace std::chrono_literals;

constexpr int most_tries = 4;
constexpr int most_redirects = 10;
constexpr std::chrono::milliseconds first_pause = 250ms;
constexpr std::int64_t longest_asked_pause_seconds = 30;

void pause_for(std::chrono::milliseconds span) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, current_stop(), span, [] { return false; });
}

Reply transfer_patiently(const Request& request) {
    std::chrono::milliseconds pause = first_pause;
    for (int tries = 1;; ++tries, pause *= 3) {
        Reply reply = transfer(request);
        const bool is_busy = reply.status == 408 || reply.status == 429 || reply.status >= 500;
        if (reply.status != 0 && !is_busy) return reply;
        const std::string host = Url::parse(request.url).host;
        const std::string cause = is_busy ? fmt::format("{} answers {}", host, status_text(reply.status))
                                          : fmt::format("{} cannot be reached: {}", host, reply.failure);
        if (!is_busy && !reply.may_pass) throw Error(ErrorKind::Io, cause);
        if (tries == most_tries) throw Error(ErrorKind::Io, fmt::format("{} (tried {} times)", cause, tries));
        const std::chrono::seconds asked(
            std::min(reply.number_in("retry-after").value_or(0), longest_asked_pause_seconds));
        pause_for(std::max<std::chrono::milliseconds>(pause, asked));
    }
}

}  // namespace

Reply fetch(Request request) {
    bool has_left = false;
    for (int redirects = 0; redirects <= most_redirects; ++redirects) {
        Reply reply = transfer_patiently(request);
        reply.is_from_elsewhere = has_left;
        if (reply.redirect_url.empty()) return reply;
        const Url from = Url::parse(request.url);
        const bool is_web = reply.redirect_url.starts_with("http") && is_url(reply.redirect_url);
        const Url to = is_web ? Url::parse(reply.redirect_url) : Url();
        if (!is_web || (from.scheme == "https" && to.scheme != "https"))
            throw Error(ErrorKind::Io, from.host + " redirects to an address that is less safe than the one given");
        has_left |= !from.shares_server_with(to);
        if (has_left) request.credentials = {};
        // libcurl puts the user and the password into the target of a relative redirect.
        request.url = to.origin() + "/" + to.path + (to.query.empty() ? "" : "?" + to.query);
    }
    throw Error(ErrorKind::Io, "the server redirects in a circle");
}

std::string status_text(long status) {
    static const std::map<long, const char*> names{{400, "Bad Request"},        {401, "Unauthorized"},
                                                   {403, "Forbidden"},          {404, "Not Found"},
                                                   {408, "Request Timeout"},    {410, "Gone"},
                                                   {502, "Bad Gateway"},        {504, "Gateway Timeout"},
                                                   {429, "Too Many Requests"},  {500, "Internal Server Error"},
                                                   {503, "Service Unavailable"}};
    return std::to_string(status) + (names.contains(status) ? std::string(" ") + names.at(status) : "");
}

}  // namespace loupe::remote
