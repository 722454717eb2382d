#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>

#include "core/remote/transfer.h"
#include "core/remote/url.h"
#include "core/tensor/error.h"

namespace loupe::remote {

/// Gets a name in a folder. Returns whether to go on.
using NameVisitor = std::function<bool(const std::string& name, bool is_folder)>;

/// A tree of files that one server offers under one set of credentials. A key is a path in it, without a slash at its
/// start. Safe from several threads.
class Site {
public:
    virtual ~Site() = default;

    /// The address, without secrets.
    virtual std::string shown(const std::string& key) const = 0;
    /// How a relative path is spelled in a key.
    virtual std::string spelled(const std::string& path) const { return path; }

    /// `request` brings all but the URL and the credentials.
    virtual Reply get(const std::string& key, Request request) const = 0;
    /// What to check after a 401, 403 or 404.
    virtual std::string advice(const Reply& reply) const = 0;

    /// Returns false if the visitor did. A folder that is missing is empty, or throws NotFound.
    virtual bool list(const std::string& folder, const NameVisitor& visit) const = 0;
    /// Whether a name that `list` leaves out is sure to be missing.
    virtual bool lists_all() const { return true; }

    /// As `remote::fetch`. For a moment after the server has failed for good, it throws that at once: those who then
    /// try smaller reads would otherwise sit through every pause again.
    Reply fetch(Request request) const;
    /// For a reply that is not what was asked for.
    Error refusal(const Reply& reply) const;

private:
    mutable std::mutex failure_mutex_;
    mutable std::string failure_;
    mutable std::chrono::steady_clock::time_point failed_until_;
};

struct SiteAndKey {
    std::shared_ptr<const Site> site;
    std::string key;
};

SiteAndKey on_web_site(const Url& url);
SiteAndKey in_s3(const Url& url);
SiteAndKey on_hub(const Url& url);
/// The hf:// form of the address that a browser shows for a file or a folder on the hub; any other as it is.
Url with_hub_scheme(Url url);

}  // namespace loupe::remote
