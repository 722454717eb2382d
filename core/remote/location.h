#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/io/bytes.h"
#include "core/tensor/error.h"

namespace loupe {
class ChunkCache;
}

namespace loupe::remote {

class Site;

/// A server that gives a large file only as a whole.
class NoRanges : public Error {
public:
    explicit NoRanges(const std::string& cause)
        : Error(ErrorKind::NotImplemented, cause + ", as with `curl -LO`"), cause_bytes_(cause.size()) {}

    /// The message without its advice, for a caller that offers the download itself.
    std::string cause() const { return {what(), cause_bytes_}; }

private:
    std::size_t cause_bytes_;
};

/// A file or a folder on a server. Safe from several threads. Errors start with `shown()`.
class Location {
public:
    /// What the first request asks for. It holds most headers.
    static constexpr std::int64_t usual_first_bytes = 64 << 10;

    /// It reads the credentials, and asks the server nothing.
    static Location parse(std::string_view url);

    /// Without secrets.
    std::string shown() const;
    /// The path has no "." or "..", and may be empty.
    Location child(const std::string& path) const;
    /// Throws at the top.
    Location parent() const;

    /// Null for a folder. Throws NotFound, saying what to check, if it is neither.
    BytesPtr open_file_or_folder(const std::shared_ptr<ChunkCache>& cache) const;
    /// Null if the file is missing. It reads one version, or throws Conflict, and keeps what it has read in the cache.
    BytesPtr open(const std::shared_ptr<ChunkCache>& cache, std::int64_t first_bytes = usual_first_bytes) const;

    /// As in Site.
    bool list(const std::function<bool(const std::string& name, bool is_folder)>& visit) const;
    bool lists_all() const;

    const Site& site() const { return *site_; }
    const std::string& key() const { return key_; }

private:
    Location(std::shared_ptr<const Site> site, std::string key, bool is_named_as_folder = false)
        : site_(std::move(site)), key_(std::move(key)), is_named_as_folder_(is_named_as_folder) {}

    std::shared_ptr<const Site> site_;
    std::string key_;
    bool is_named_as_folder_;
};

}  // namespace loupe::remote
