#include <set>

#include "core/remote/site.h"

namespace loupe::remote {
namespace {

/// What people type into a URL although it must be escaped, such as a space.
std::string escaped_where_needed(std::string_view text) {
    return percent_encoded(text, "%/?:@!$&'()*+,;=");
}

class WebSite final : public Site {
public:
    explicit WebSite(Url url) : url_(std::move(url)) {}

    std::string shown(const std::string& key) const override { return url_.origin() + "/" + key; }
    std::string spelled(const std::string& path) const override { return percent_encoded(path, "/"); }
    bool lists_all() const override { return false; }

    // The query goes with the files beside it too, since a token in it may be for the whole folder.
    Reply get(const std::string& key, Request request) const override {
        request.url = url_.origin() + escaped_where_needed("/" + key + (url_.query.empty() ? "" : "?" + url_.query));
        const std::size_t colon = url_.user.find(':');
        request.credentials.user = percent_decoded(url_.user.substr(0, colon));
        if (colon != std::string::npos) request.credentials.password = percent_decoded(url_.user.substr(colon + 1));
        return fetch(std::move(request));
    }

    std::string advice(const Reply& reply) const override {
        if (reply.status == 401) return "check the user and the password, which go in as https://USER:PASSWORD@host/";
        if (reply.status == 403) return "check that you may read it, and that a signed link has not run out";
        return "check the address; that of a folder ends in /";
    }

    /// By the links on the folder's page, if the server makes one.
    bool list(const std::string& folder, const NameVisitor& visit) const override {
        constexpr std::string_view link = "href=\"";
        const Reply reply = get(folder.empty() ? "" : folder + "/", {});
        const std::string_view page = reply.status == 200 ? reply.body : std::string_view();
        std::set<std::string> seen;
        for (std::size_t at = page.find(link); at != std::string_view::npos; at = page.find(link, at)) {
            at += link.size();
            std::string_view target = page.substr(at, page.find('"', at) - at);
            if (target.starts_with("./")) target.remove_prefix(2);
            const bool is_folder = target.ends_with('/');
            const std::string name = percent_decoded(target.substr(0, target.size() - (is_folder ? 1 : 0)));
            const bool is_inside = !name.empty() && name != "." && name != ".." &&
                                   name.find('/') == std::string::npos &&
                                   target.find_first_of("?#:") == std::string_view::npos;
            if (is_inside && seen.insert(name).second && !visit(name, is_folder)) return false;
        }
        return true;
    }

private:
    Url url_;
};

}  // namespace

SiteAndKey on_web_site(const Url& url) {
    return {std::make_shared<WebSite>(url), url.path};
}

}  // namespace loupe::remote
