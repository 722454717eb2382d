#include <simdjson.h>

#include <set>

#include "core/remote/settings_files.h"
#include "core/remote/site.h"
#include "core/tensor/literal.h"

namespace loupe::remote {
namespace {

constexpr const char* public_hub = "https://huggingface.co";

/// Takes the first part off a path.
std::string first_part_of(std::string& path) {
    const std::size_t slash = path.find('/');
    std::string part = path.substr(0, slash);
    path.erase(0, slash == std::string::npos ? slash : slash + 1);
    return part;
}

std::string hub_token() {
    const std::string home = variable_or({"HF_HOME"}, variable_or({"XDG_CACHE_HOME"}, "~/.cache") + "/huggingface");
    std::string token = variable_or({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"});
    if (token.empty()) token = trimmed(text_in_file(variable_or({"HF_TOKEN_PATH"}, home + "/token")));
    require_one_line(token, "the Hugging Face token");
    return token;
}

/// From `<URL>; rel="next"`, or "".
std::string next_page_of(const Reply& reply) {
    const std::string links = reply.header("link");
    const std::size_t end = links.rfind('>', links.find("rel=\"next\""));
    const std::size_t start = links.rfind('<', end);
    const bool has_next = links.find("rel=\"next\"") != std::string::npos && start < end && end != std::string::npos;
    return has_next ? links.substr(start + 1, end - start - 1) : "";
}

class Repository final : public Site {
public:
    /// `kind` is "", "datasets/" or "spaces/".
    Repository(std::string kind, std::string name, const std::string& revision)
        : kind_(std::move(kind)), name_(std::move(name)), revision_(revision.empty() ? "main" : revision) {
        if (endpoint_.ends_with('/')) endpoint_.pop_back();
        if (!endpoint_.starts_with("http") || !is_url(endpoint_))
            throw_invalid("HF_ENDPOINT must start with http:// or https://");
    }

    std::string shown(const std::string& key) const override {
        return "hf://" + kind_ + name_ + (revision_ == "main" ? "" : "@" + revision_) + "/" + key;
    }

    Reply get(const std::string& key, Request request) const override {
        return ask(endpoint_ + "/" + kind_ + place_of("resolve", key), std::move(request));
    }

    std::string advice(const Reply& reply) const override {
        if (reply.status == 404) return "check the names of the repository, the revision and the file";
        if (token_.empty())
            return "check the repository's name; if it is private or gated, set HF_TOKEN or run `hf auth login`";
        return "check the repository's name, that your token is current, and that you have accepted its conditions";
    }

    bool list(const std::string& folder, const NameVisitor& visit) const override {
        std::set<std::string> pages;
        std::string url = endpoint_ + "/api/" + (kind_.empty() ? "models/" : kind_) + place_of("tree", folder);
        while (!url.empty()) {
            if (!pages.insert(url).second || !Url::parse(url).shares_server_with(Url::parse(endpoint_)))
                throw Error(ErrorKind::Io, "the server's list of the folder makes no sense");
            const Reply page = ask(url, {});
            if (page.status != 200) throw refusal(page);
            if (!visit_page(page.body, visit)) return false;
            url = next_page_of(page);
        }
        return true;
    }

private:
    static bool visit_page(const std::string& json, const NameVisitor& visit) {
        simdjson::dom::parser parser;
        try {
            for (const simdjson::dom::element entry : simdjson::dom::array(parser.parse(json))) {
                const std::string_view path = entry["path"];
                const bool is_folder = std::string_view(entry["type"]) == "directory";
                if (!visit(std::string(path.substr(path.rfind('/') + 1)), is_folder)) return false;
            }
        } catch (const simdjson::simdjson_error&) {
            throw Error(ErrorKind::Io, "the server's list of the folder makes no sense");
        }
        return true;
    }

    std::string place_of(const std::string& verb, const std::string& key) const {
        return percent_encoded(name_, "/") + "/" + verb + "/" + percent_encoded(revision_, "%") +
               (key.empty() ? "" : "/" + percent_encoded(key, "/"));
    }

    Reply ask(std::string url, Request request) const {
        request.url = std::move(url);
        if (!token_.empty()) request.credentials.headers = {"Authorization: Bearer " + token_};
        return fetch(std::move(request));
    }

    std::string kind_;
    std::string name_;
    std::string revision_;
    std::string endpoint_ = variable_or({"HF_ENDPOINT"}, public_hub);
    std::string token_ = hub_token();
};

}  // namespace

SiteAndKey on_hub(const Url& url) {
    std::string key = url.path;
    const bool has_kind = url.host == "datasets" || url.host == "spaces";
    const std::string owner = has_kind ? first_part_of(key) : url.host;
    const std::string versioned = first_part_of(key);
    const std::string name = versioned.substr(0, versioned.find('@'));
    if (owner.empty() || name.empty()) throw_invalid("name the owner and the model, as in hf://owner/model");
    const std::string revision = versioned.substr(std::min(name.size() + 1, versioned.size()));
    return {std::make_shared<Repository>(has_kind ? url.host + "/" : "", owner + "/" + name, revision), key};
}

Url with_hub_scheme(Url url) {
    // The token may be meant for another hub.
    if (url.origin() != public_hub || !url.user.empty() || !variable_or({"HF_ENDPOINT"}).empty()) return url;
    std::string rest = url.path;
    const std::string host = first_part_of(rest);
    std::string name = first_part_of(rest);
    if (host == "datasets" || host == "spaces") name += "/" + first_part_of(rest);
    const std::string verb = first_part_of(rest);
    if (name.empty() || !(verb.empty() || verb == "blob" || verb == "resolve" || verb == "tree")) return url;
    const std::string revision = first_part_of(rest);
    return {.scheme = "hf", .host = host, .path = name + "@" + revision + "/" + percent_decoded(rest)};
}

}  // namespace loupe::remote
