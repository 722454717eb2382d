#pragma once

#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/io/bytes.h"
#include "core/io/zip/zip_member.h"

namespace loupe::zip {

/// An archive's central directory.
struct Directory {
    /// Of several with one name, only the last.
    std::vector<ZipMember> members;
    /// Its keys point into `members`.
    std::unordered_map<std::string_view, const ZipMember*> by_name;
    /// What precedes the first member, such as a program that unpacks it.
    std::int64_t prefix_bytes = 0;
    std::string comment;

    /// Throws BadFile if it is missing or damaged.
    static std::shared_ptr<const Directory> read(const Bytes& archive);
};

/// Whether an end record, with its comment, takes exactly the last of these bytes. It looks at one page.
bool ends_as_archive(const Bytes& bytes);

}  // namespace loupe::zip
