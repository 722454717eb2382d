#include "core/remote/url.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/tensor/error.h"
#include "core/tensor/utf8.h"

namespace loupe::remote {
namespace {

constexpr std::string_view after_scheme = "://";

std::string scheme_of(std::string_view text) {
    const std::size_t end = text.find(after_scheme);
    return end == std::string_view::npos ? "" : lower_case(text.substr(0, end));
}

/// Cuts off what follows the first `mark`, and returns it.
std::string split_off(std::string& text, char mark) {
    const std::size_t at = text.find(mark);
    if (at == std::string::npos) return {};
    std::string rest = text.substr(at + 1);
    text.resize(at);
    return rest;
}

Url parts_of_url(std::string_view text) {
    Url url{.scheme = scheme_of(text)};
    std::string rest(text.substr(std::min(url.scheme.size() + after_scheme.size(), text.size())));
    if (url.scheme.starts_with("http")) {
        split_off(rest, '#');
        url.query = split_off(rest, '?');
    }
    url.path = split_off(rest, '/');
    const std::size_t at = rest.rfind('@');
    url.host = rest.substr(at + 1);
    if (at != std::string::npos) url.user = rest.substr(0, at);
    return url;
}

/// A `/`, `?` or `#` in a password ends the host early, so that the password's start looks like a port.
bool has_broken_password(const Url& url) {
    const std::size_t colon = url.host.find(':', url.host.rfind(']') + 1);
    return colon != std::string::npos && (!url.scheme.starts_with("http") ||
                                          url.host.find_first_not_of("0123456789", colon + 1) != std::string::npos);
}

}  // namespace

bool is_url(std::string_view text) {
    const std::string scheme = scheme_of(text);
    return scheme == "http" || scheme == "https" || scheme == "s3" || scheme == "hf";
}

std::string without_secrets(std::string_view text) {
    if (!is_url(text)) return std::string(text);
    const Url url = parts_of_url(text);
    if (has_broken_password(url)) return url.scheme + "://…";
    return url.origin() + (url.path.empty() ? "" : "/" + url.path);
}

Url Url::parse(std::string_view text) {
    Url url = parts_of_url(text);
    const auto is_control = [](unsigned char byte) { return byte <= ' ' || byte == 0x7f; };
    if (!is_url(text) || url.host.empty() || std::ranges::any_of(url.host, is_control))
        throw_invalid(without_secrets(text) + ": this URL names no server");
    if (has_broken_password(url)) {
        throw_invalid(without_secrets(text) +
                      (url.scheme.starts_with("http")
                           ? ": the port is no number; in a password, write / ? # as %2F %3F %23"
                           : ": credentials belong in the environment, not in this URL"));
    }
    return url;
}

bool Url::shares_server_with(const Url& other) const {
    const auto server = [](const Url& url) {
        const bool has_port = url.host.find(':', url.host.rfind(']') + 1) != std::string::npos;
        return lower_case(url.origin()) + (has_port ? "" : url.scheme == "https" ? ":443" : ":80");
    };
    return server(*this) == server(other);
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
    std::string encoded;
    for (const char byte : text) {
        const bool is_plain = (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
                              (byte >= '0' && byte <= '9') || byte == '-' || byte == '.' || byte == '_' || byte == '~';
        if (is_plain || kept.find(byte) != std::string_view::npos) {
            encoded += byte;
        } else {
            encoded += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
        }
    }
    return encoded;
}

std::string percent_decoded(std::string_view text) {
    std::string decoded;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char* const digits = text.data() + at + 1;
        unsigned char byte = 0;
        const bool is_escape =
            text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        decoded += is_escape ? static_cast<char>(byte) : text[at];
        if (is_escape) at += 2;
    }
    return decoded;
}

}  // namespace loupe::remote
