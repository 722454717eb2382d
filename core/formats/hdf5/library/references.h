#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "core/formats/hdf5/library/calls.h"

namespace loupe::hdf5 {

/// Between the references of one file and the paths that they lead to: "/group/name", or "" for a null one.
/// The library would walk the whole file for each. This walks it once, and only as far as needed. Needs a Turn.
class References {
public:
    explicit References(hid_t file) : file_(file) {}

    /// "@1234" if no link leads to that address, as after the object was deleted.
    std::string path_of(haddr_t address);
    /// The path, and the box around the region: "/name[0:2, 5:6]".
    std::string text_of_region(const void* reference);
    /// Throws InvalidArgument if the path leads nowhere.
    haddr_t address_at(const std::string& path) const;

    /// After links have changed.
    void forget();

private:
    void visit(const std::string& path);

    hid_t file_;
    /// As the file spells them. The root has "".
    std::unordered_map<haddr_t, std::string> paths_;
    /// What may be a group, nearest to the root first.
    std::deque<const std::string*> unvisited_;
};

}  // namespace loupe::hdf5
