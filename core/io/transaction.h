#pragma once

#include <memory>
#include <string>

#include "core/io/file.h"
#include "core/io/file_writer.h"

namespace loupe {

/// All that one save or export writes. None of it shows before it is committed, and then all of it does. Until then
/// the old files read as they were. A format neither knows nor cares where the result goes, or by what means.
/// Safe from several threads. Its writers last as long as it does.
class Transaction {
public:
    virtual ~Transaction() = default;

    /// The bytes of one of the document's files, to be changed where they lie. One file always gives the same writer.
    virtual const FileWriter& amend(const File& file) = 0;
    /// An empty successor to one of the document's files. Throws NotImplemented during a patch in place.
    virtual const FileWriter& rewrite(const File& file) = 0;

    // A key is a path within the folder that is saved or exported, with "/" between its parts. Folders on the way are
    // made. The calls take effect in their order.
    /// A new or replaced file. For the export of a single file, the key is "".
    virtual const FileWriter& create(const std::string& key) = 0;
    /// The same for a file that is at hand as a whole. It keeps nothing open, so there may be millions.
    virtual void put(const std::string& key, std::span<const std::byte> content) = 0;
    /// A file, or a folder with all that it holds, if it is there.
    virtual void remove(const std::string& key) = 0;
    virtual void move(const std::string& from_key, const std::string& to_key) = 0;
};

}  // namespace loupe
