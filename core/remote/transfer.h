#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/io/platform.h"

/// Files behind URLs. Every call that reaches a server ends with Cancelled soon after `current_stop()` is requested.
namespace loupe::remote {

/// For the one server that a request names, and never for another that it is sent on to.
struct Credentials {
    /// "Name: value"
    std::vector<std::string> headers;
    std::string user;
    std::string password;
    /// If there is one, the two above are the keys that sign the request for S3.
    std::string s3_region;
};

struct Reply;

/// A GET.
struct Request {
    std::string url;
    Credentials credentials;
    std::optional<platform::Extent> range;
    /// A longer body is cut off.
    std::int64_t most_body_bytes = 64 << 20;
    /// Takes a body of the status 200 in pieces, each with its offset, in place of the reply. It may start over.
    std::function<void(const Reply& head, std::int64_t offset_bytes, std::string_view piece)> sink;
};

struct Reply {
    /// 0 if the exchange broke off.
    long status = 0;
    /// Why it did, and whether trying again could help.
    std::string failure;
    bool may_pass = false;

    /// By their names in lower case.
    std::map<std::string, std::string> headers;
    std::string body;
    bool is_cut = false;
    /// Where it came from, and where it points to, in full.
    std::string url;
    std::string redirect_url;
    /// Whether redirects led to another server than the one that was asked.
    bool is_from_elsewhere = false;

    /// "" if it is missing.
    std::string header(const std::string& name) const;
    /// Nothing unless the header starts with digits.
    std::optional<std::int64_t> number_in(const std::string& name) const;
};

/// One exchange, over a connection that is kept for the next. Safe from several threads.
Reply transfer(const Request& request);

}  // namespace loupe::remote
