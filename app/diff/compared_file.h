#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "app/opened_file.h"
#include "core/compare/side.h"

namespace loupe::app {

/// One of the two files of `diff`, cut down to the tensor or group that the user named.
class ComparedFile {
public:
    /// A and B, which share one cache. The flags for bare elements apply to the files that are of no known format, or
    /// else to A. Throws NotFound for a name after `::` that is not there, and for one after -t that neither file has.
    static std::pair<std::unique_ptr<ComparedFile>, std::unique_ptr<ComparedFile>> open_both(const Options& options);

    ComparedFile(Options options, const Address& address);
    ComparedFile(const ComparedFile&) = delete;
    ComparedFile& operator=(const ComparedFile&) = delete;

    /// It lasts as long as this.
    const compare::Side& side() const { return side_; }
    /// What the names in a chosen group start with: "" or "state_dict/".
    const std::string& group_prefix() const { return group_prefix_; }

private:
    void select();
    /// In a file that lacks the name: all of it stands for a group of the other file, and its only tensor for a tensor.
    void select_whole_for(const ComparedFile& other);

    Options options_;
    OpenedFile file_;
    compare::Side side_;
    std::string group_prefix_;
    /// Set if the file lacks the name.
    std::optional<Error> absence_;
};

}  // namespace loupe::app
