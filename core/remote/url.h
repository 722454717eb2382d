#pragma once

#include <string>
#include <string_view>

namespace loupe::remote {

/// Whether it starts with http://, https://, s3:// or hf://.
bool is_url(std::string_view text);

/// Any address as it may be shown or stored: a URL loses its user, password and query, where signatures travel.
std::string without_secrets(std::string_view text);

/// A URL in parts, which are spelled as they were given.
struct Url {
    /// In lower case.
    std::string scheme;
    /// "user:password"
    std::string user;
    /// With the port.
    std::string host;
    /// Without the first slash.
    std::string path;
    /// Without the question mark.
    std::string query;

    /// In s3:// and hf://, everything after the host is the path. Throws InvalidArgument without a host.
    static Url parse(std::string_view text);

    /// "https://host:8443"
    std::string origin() const { return scheme + "://" + host; }
    /// Whether credentials that are meant for this one may go there too.
    bool shares_server_with(const Url& other) const;
};

/// Leaves letters, digits, "-._~" and the `kept` characters as they are.
std::string percent_encoded(std::string_view text, std::string_view kept = {});
std::string percent_decoded(std::string_view text);

}  // namespace loupe::remote
