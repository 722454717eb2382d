#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/remote/aws_settings.h"
#include "core/remote/site.h"

namespace loupe::remote {
namespace {

/// The SHA-256 of no bytes.
constexpr const char* empty_payload =
    "x-amz-content-sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

/// Fit for a host name.
bool is_plain_label(std::string_view text) {
    return !text.empty() && text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

/// What each `<name>` holds. S3's replies are flat, and give these elements no attributes.
std::vector<std::string> elements_of(std::string_view xml, const std::string& name) {
    constexpr std::array<std::pair<std::string_view, char>, 7> entities{{{"&lt;", '<'},
                                                                         {"&gt;", '>'},
                                                                         {"&quot;", '"'},
                                                                         {"&#34;", '"'},
                                                                         {"&apos;", '\''},
                                                                         {"&#39;", '\''},
                                                                         {"&amp;", '&'}}};
    const std::string start = "<" + name + ">";
    std::vector<std::string> found;
    for (std::size_t at = xml.find(start); at != std::string_view::npos; at = xml.find(start, at)) {
        at += start.size();
        std::string& text = found.emplace_back(xml.substr(at, xml.find("</" + name + ">", at) - at));
        for (const auto& [entity, letter] : entities) {
            for (std::size_t i = text.find(entity); i != std::string::npos; i = text.find(entity, i + 1))
                text.replace(i, entity.size(), 1, letter);
        }
    }
    return found;
}

std::string element_of(std::string_view xml, const std::string& name) {
    std::vector<std::string> all = elements_of(xml, name);
    return all.empty() ? "" : std::move(all.front());
}

class Bucket final : public Site {
public:
    explicit Bucket(std::string name)
        : name_(std::move(name)), settings_(AwsSettings::find()), region_(settings_.region) {
        if (settings_.endpoint.ends_with('/')) settings_.endpoint.pop_back();
        if (!settings_.endpoint.empty() && !(settings_.endpoint.starts_with("http") && is_url(settings_.endpoint)))
            throw_invalid("AWS_ENDPOINT_URL must start with http:// or https://");
        if (settings_.endpoint.empty() && !is_plain_label(region_))
            throw_invalid("'" + region_ + "' is no AWS region, such as us-east-1");
    }

    std::string shown(const std::string& key) const override { return "s3://" + name_ + "/" + key; }

    Reply get(const std::string& key, Request request) const override {
        return ask(percent_encoded(key, "/"), std::move(request));
    }

    std::string advice(const Reply& reply) const override {
        const std::string code = element_of(reply.body, "Code");
        const std::string cause = code.empty() || code.size() > 64 ? "" : code + ": ";
        if (reply.status == 404) return cause + "check the bucket, the key and AWS_ENDPOINT_URL";
        if (settings_.access_key.empty()) {
            return cause +
                   "no credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE to a "
                   "profile with keys";
        }
        return cause + "check the key's name, that your AWS credentials are current, and that they may read the bucket";
    }

    bool list(const std::string& folder, const NameVisitor& visit) const override {
        const std::string prefix = folder.empty() ? "" : folder + "/";
        // In the order and the spelling in which they are signed.
        const std::string query = "delimiter=%2F&list-type=2&prefix=" + percent_encoded(prefix);
        for (std::string token;;) {
            const Reply page =
                ask("?" + (token.empty() ? "" : "continuation-token=" + percent_encoded(token) + "&") + query, {});
            if (page.status != 200) throw refusal(page);
            if (page.body.find("</ListBucketResult>") == std::string::npos)
                throw Error(ErrorKind::Io, "the server's list of the folder makes no sense");
            for (const bool is_folder : {true, false}) {
                for (const std::string& key : elements_of(page.body, is_folder ? "Prefix" : "Key")) {
                    // That leaves out the prefix that was asked for, and an empty object that stands for the folder.
                    if (key.size() <= prefix.size() + (is_folder ? 1 : 0)) continue;
                    if (!visit(key.substr(prefix.size(), key.size() - prefix.size() - (is_folder ? 1 : 0)), is_folder))
                        return false;
                }
            }
            if (element_of(page.body, "IsTruncated") != "true") return true;
            if (std::exchange(token, element_of(page.body, "NextContinuationToken")) == token || token.empty())
                throw Error(ErrorKind::Io, "the server's list of the folder does not end");
        }
    }

private:
    std::string root_in(const std::string& region) const {
        if (!settings_.endpoint.empty()) return settings_.endpoint + "/" + percent_encoded(name_) + "/";
        const std::string server = "s3." + region + ".amazonaws.com" + (region.starts_with("cn-") ? ".cn" : "");
        // The certificate covers no name with a dot in it.
        return is_plain_label(name_) ? fmt::format("https://{}.{}/", name_, server)
                                     : fmt::format("https://{}/{}/", server, percent_encoded(name_));
    }

    Reply ask_in(const std::string& region, const std::string& target, Request request) const {
        request.url = root_in(region) + target;
        if (!settings_.access_key.empty()) {
            request.credentials = {{empty_payload}, settings_.access_key, settings_.secret_key, region};
            if (!settings_.session_token.empty())
                request.credentials.headers.push_back("x-amz-security-token: " + settings_.session_token);
        }
        return fetch(std::move(request));
    }

    /// A bucket in another region says which.
    Reply ask(const std::string& target, Request request) const {
        std::unique_lock lock(mutex_);
        const std::string tried = region_;
        lock.unlock();
        Reply reply = ask_in(tried, target, request);
        const std::string named = reply.header("x-amz-bucket-region");
        if ((reply.status != 301 && reply.status != 400) || !is_plain_label(named) || named == tried) return reply;
        lock.lock();
        region_ = named;
        lock.unlock();
        return ask_in(named, target, std::move(request));
    }

    const std::string name_;
    AwsSettings settings_;
    mutable std::mutex mutex_;
    mutable std::string region_;
};

}  // namespace

SiteAndKey in_s3(const Url& url) {
    return {std::make_shared<Bucket>(url.host), url.path};
}

}  // namespace loupe::remote
