#include "core/formats/hdf5/finder.h"

#include "core/formats/hdf5/errors.h"
#include "core/formats/hdf5/names.h"
#include "core/formats/hdf5/superblock.h"
#include "core/io/io_error.h"

namespace loupe::hdf5 {
namespace {

std::pair<std::uint64_t, std::uint64_t> identity_of(const File& file) {
    if (file.is_remote()) return {0, std::hash<std::string>()(file.name())};
    const platform::FileStatus status = attempt_io(file.name(), "inspect", [&] { return file.handle().status(); });
    return {status.volume, status.number};
}

}  // namespace

Finder::Finder(InputPtr input) : home_{std::move(input)} {
    home_.session = Session::read(home_.input->file());
}

std::vector<Found> Finder::find(const LinkedFile& file, const std::string& group, std::span<const std::string> paths,
                                const std::stop_token& stop) const {
    std::vector<Found> all;
    for (Object& object : file.session->describe(group, paths, stop)) {
        Found& found = all.emplace_back(Found{&file, name_within(group, paths[all.size()]), std::move(object)});
        try {
            if (found.object.kind == Object::Kind::InOtherFile) found = walk(file, found.path);
        } catch (const Error& error) {
            found.object = {.error = error};
        }
        if (found.file != &home_) found.object.id = path_text(found.file->input->path()) + "::" + found.object.id;
        throw_if_stopped(stop);
    }
    return all;
}

/// One link at a time, since the library does not tell what is left of a path where it meets an external one.
Found Finder::walk(const LinkedFile& start, const std::string& path) const {
    constexpr int most_links = 32;
    Found at{&start};
    std::vector<std::string> pending;
    const auto follow = [&](const std::string& target) {
        const std::vector<std::string> parts = parts_of_path(target);
        pending.insert(pending.end(), parts.rbegin(), parts.rend());
    };
    follow(path);
    for (int link_count = 0; !pending.empty();) {
        const std::string name = std::move(pending.back());
        pending.pop_back();
        const Link link = at.file->session->link(at.path, name);
        if (link.target.empty()) {
            at.path = name_within(at.path, name);
            continue;
        }
        if (++link_count > most_links) throw Error(ErrorKind::BadFile, "its links form a loop");
        if (!link.file.empty()) at.file = &open(*at.file, link.file);
        if (!link.file.empty() || link.target.starts_with('/')) at.path.clear();
        follow(link.target);
    }
    at.object = at.file->session->describe(at.path);
    return at;
}

InputPtr Finder::companion(const LinkedFile& from, const std::string& named) {
    std::filesystem::path path = path_from_text(unescaped(named));
    // As in the library: files that were moved together still find each other.
    std::error_code unknown;
    if (path.is_absolute() && (from.input->remote() || !std::filesystem::exists(path, unknown))) path = path.filename();
    try {
        return from.input->companion(path_text(path));
    } catch (const Error& error) {
        throw without_file_name(error, *from.input->file());
    }
}

const LinkedFile& Finder::open(const LinkedFile& from, const std::string& named) const {
    const InputPtr input = companion(from, named);
    const auto identity = identity_of(*input->file());
    if (identity == identity_of(*home_.input->file())) return home_;
    const std::lock_guard lock(mutex_);
    if (const auto found = others_.find(identity); found != others_.end()) return found->second;
    try {
        if (!find_superblock(*input->file())) throw Error(ErrorKind::BadFile, "it is not an HDF5 file");
        LinkedFile file{input, Session::read(input->file(), home_.session.get())};
        return others_.emplace(identity, std::move(file)).first->second;
    } catch (const Error& error) {
        throw without_file_name(error, *input->file()).about(named);
    }
}

}  // namespace loupe::hdf5
