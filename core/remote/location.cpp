#include "core/remote/location.h"

#include "core/remote/http.h"
#include "core/remote/object.h"
#include "core/remote/site.h"

namespace loupe::remote {
namespace {

template <class Action>
auto reporting_on(const Location& location, Action action) {
    try {
        return action();
    } catch (const NoRanges&) {
        throw;
    } catch (const Error& error) {
        throw error.about(location.shown());
    }
}

bool is_missing(const Reply& reply) {
    return reply.status == 404 || reply.status == 410;
}

}  // namespace

Reply Site::fetch(Request request) const {
    constexpr std::chrono::seconds rest(2);
    if (const std::lock_guard lock(failure_mutex_); std::chrono::steady_clock::now() < failed_until_)
        throw Error(ErrorKind::Io, failure_);
    try {
        return remote::fetch(std::move(request));
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Io) throw;
        const std::lock_guard lock(failure_mutex_);
        failure_ = error.what();
        failed_until_ = std::chrono::steady_clock::now() + rest;
        throw;
    }
}

Error Site::refusal(const Reply& reply) const {
    return {is_missing(reply) ? ErrorKind::NotFound : ErrorKind::Io,
            "the server answers " + status_text(reply.status) + "; " + advice(reply)};
}

Location Location::parse(std::string_view text) {
    const Url url = with_hub_scheme(Url::parse(text));
    try {
        auto [site, key] = url.scheme == "s3" ? in_s3(url) : url.scheme == "hf" ? on_hub(url) : on_web_site(url);
        const bool is_folder = key.empty() || key.ends_with('/') || key.ends_with(".zarr");
        if (key.ends_with('/')) key.pop_back();
        return {std::move(site), std::move(key), is_folder};
    } catch (const Error& error) {
        throw error.about(without_secrets(text));
    }
}

std::string Location::shown() const {
    std::string address = site_->shown(key_);
    if (address.ends_with('/')) address.pop_back();
    return address;
}

Location Location::child(const std::string& path) const {
    return {site_, key_ + (key_.empty() || path.empty() ? "" : "/") + site_->spelled(path)};
}

Location Location::parent() const {
    if (key_.empty()) throw Error(ErrorKind::NotFound, shown() + ": nothing lies above it");
    const std::size_t slash = key_.rfind('/');
    return {site_, slash == std::string::npos ? "" : key_.substr(0, slash)};
}

BytesPtr Location::open_file_or_folder(const std::shared_ptr<ChunkCache>& cache) const {
    return reporting_on(*this, [&]() -> BytesPtr {
        Reply reply{.status = 404};
        if (!is_named_as_folder_) {
            reply = first_reply(*this, usual_first_bytes);
            if (const std::string path = Url::parse(reply.url).path; path.ends_with('/')) {
                // That is where a web server sends those who name a folder.
                if (percent_decoded(path).ends_with(percent_decoded(key_.substr(key_.rfind('/') + 1)) + "/"))
                    return nullptr;
                throw Error(ErrorKind::Io, "the server redirects to the page " + without_secrets(reply.url) +
                                               "; check whether it wants you to sign in");
            }
            if (!is_missing(reply)) return object_from(*this, reply, cache);
        }
        const auto is_empty = [this] {
            try {
                return site_->list(key_, [](const std::string&, bool) { return false; });
            } catch (const Error& error) {
                // Its files may be readable although it cannot be listed, and else they will tell what is wrong.
                if (!is_named_as_folder_ || error.kind() != ErrorKind::Io) throw;
                return false;
            }
        };
        if (site_->lists_all() ? is_empty() : !is_named_as_folder_) throw site_->refusal(reply);
        return nullptr;
    });
}

BytesPtr Location::open(const std::shared_ptr<ChunkCache>& cache, std::int64_t first_bytes) const {
    return reporting_on(*this, [&] {
        const Reply reply = first_reply(*this, first_bytes);
        return is_missing(reply) ? nullptr : object_from(*this, reply, cache);
    });
}

bool Location::list(const NameVisitor& visit) const {
    return reporting_on(*this, [&] { return site_->list(key_, visit); });
}

bool Location::lists_all() const {
    return site_->lists_all();
}

}  // namespace loupe::remote
