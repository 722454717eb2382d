#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/formats/hdf5/session.h"
#include "core/formats/input.h"
#include "core/tensor/source.h"

namespace loupe::hdf5 {

/// The file that the user opened, or one that it leads to.
struct LinkedFile {
    InputPtr input;
    std::shared_ptr<Session> session;
};

struct Found {
    /// It lasts as long as the Finder.
    const LinkedFile* file = nullptr;
    /// Within that file, and through no external link.
    std::string path;
    /// Its id is unique among all the files.
    Object object;
};

/// Finds objects across the files that name each other. The library opens none of those: they are companions of the
/// input, and so stay in its folder unless the user agrees. Safe from several threads. Errors name no file.
class Finder {
public:
    explicit Finder(InputPtr input);

    const LinkedFile& home() const { return home_; }

    /// For paths from `group`, which is as a Found has it. What goes wrong for one of them is in its object.
    std::vector<Found> find(const LinkedFile& file, const std::string& group, std::span<const std::string> paths,
                            const std::stop_token& stop = {}) const;
    Found find(const LinkedFile& file, const std::string& path) const { return find(file, "", {&path, 1}).front(); }

    /// A file that `from` names. Throws NotFound if it is missing, and NotImplemented if it is out of bounds.
    static InputPtr companion(const LinkedFile& from, const std::string& named);
    const LinkedFile& open(const LinkedFile& from, const std::string& named) const;

private:
    Found walk(const LinkedFile& start, const std::string& path) const;

    LinkedFile home_;
    mutable std::mutex mutex_;
    /// By volume and number, so that no spelling of a path makes a second file of one.
    mutable std::map<std::pair<std::uint64_t, std::uint64_t>, LinkedFile> others_;
};

}  // namespace loupe::hdf5
