#include "core/formats/input.h"

#include <atomic>
#include <map>
#include <mutex>

#include "core/formats/live/session.h"
#include "core/formats/text.h"
#include "core/io/io_error.h"
#include "core/io/save/save.h"
#include "core/remote/location.h"
#include "core/remote/url.h"

namespace loupe {

namespace fs = std::filesystem;

/// What an input shares with its companions.
struct Input::Family {
    OpenOptions options;
    fs::path address;
    fs::path home;
    live::SessionPtr session;
    std::atomic<bool> has_refused_external = false;
    std::mutex mutex;
    std::map<fs::path, std::shared_ptr<const File>> files;
};

namespace {

std::shared_ptr<Input::Family> new_family(const fs::path& address, const fs::path& path,
                                          const std::shared_ptr<const File>& file, OpenOptions options) {
    auto family = std::make_shared<Input::Family>();
    family->options = std::move(options);
    family->address = address;
    family->home = (file ? path.parent_path() : path).lexically_normal();
    if (file) family->files[path.lexically_normal()] = file;
    return family;
}

InputPtr first_of_family(const fs::path& path, std::string name, const std::shared_ptr<const File>& file,
                         OpenOptions options) {
    return std::make_shared<Input>(path, std::move(name), file, new_family(path, path, file, std::move(options)));
}

InputPtr open_url(const fs::path& address, OpenOptions options) {
    const auto location = std::make_shared<const remote::Location>(remote::Location::parse(path_text(address)));
    const BytesPtr bytes = location->open_file_or_folder(options.cache);
    const auto file = bytes ? std::make_shared<const File>(bytes) : nullptr;
    const fs::path path = path_from_text(location->shown());
    return std::make_shared<Input>(path, location->shown(), file, new_family(address, path, file, std::move(options)),
                                   location);
}

InputPtr open_in_python(const fs::path& address, OpenOptions options) {
    const std::string name = path_text(address.filename());
    const auto family = new_family(address, address, nullptr, std::move(options));
    try {
        family->session = std::make_shared<live::Session>(path_text(address));
    } catch (const Error& error) {
        throw error.about(name);
    }
    return std::make_shared<Input>(address, name, nullptr, family);
}

}  // namespace

bool is_elsewhere(const fs::path& address) {
    const std::string text = path_text(address);
    return remote::is_url(text) || live::is_address(text);
}

std::string shown_address(const fs::path& address) {
    return remote::without_secrets(path_text(address));
}

InputPtr Input::open(const fs::path& path, OpenOptions options) {
    if (remote::is_url(path_text(path))) return open_url(path, std::move(options));
    if (live::is_address(path_text(path))) return open_in_python(path, std::move(options));
    finish_interrupted_save(path);
    std::error_code unknown;
    if (!fs::is_directory(path, unknown)) return of(File::open(path), std::move(options));
    fs::path folder = fs::absolute(path);
    while (folder.has_relative_path() && (!folder.has_filename() || folder.filename() == "."))
        folder = folder.parent_path();
    if (folder.filename() == "..") folder = fs::weakly_canonical(folder);
    return first_of_family(folder, path_text(path), nullptr, std::move(options));
}

InputPtr Input::of(std::shared_ptr<const File> file, OpenOptions options) {
    return first_of_family(file->path(), file->name(), file, std::move(options));
}

Input::Input(fs::path path, std::string name, std::shared_ptr<const File> file, std::shared_ptr<Family> family,
             std::shared_ptr<const remote::Location> location)
    : path_(std::move(path)),
      name_(std::move(name)),
      file_(std::move(file)),
      family_(std::move(family)),
      remote_(std::move(location)) {}

const fs::path& Input::address() const {
    return family_->address;
}

const live::SessionPtr& Input::live() const {
    return family_->session;
}

bool Input::is_far() const {
    return remote_ || (live() && live()->is_lazy());
}

remote::Location Input::remote_folder() const {
    return file_ ? remote_->parent() : *remote_;
}

const OpenOptions& Input::options() const {
    return family_->options;
}

bool Input::is_external(const std::string& named_path) const {
    const fs::path within =
        (folder() / path_from_text(named_path)).lexically_normal().lexically_relative(family_->home);
    return within.empty() || *within.begin() == "..";
}

bool Input::has_refused_external() const {
    return family_->has_refused_external;
}

InputPtr Input::companion(const std::string& named_path) const {
    constexpr std::size_t longest_shown_bytes = 300;
    const std::string shown = "'" + abbreviated(named_path, longest_shown_bytes) + "'";
    if (named_path.empty() || named_path.find('\0') != std::string::npos) {
        throw Error(ErrorKind::BadFile, name_ + ": " + shown + " is not the name of a file");
    }
    if (is_external(named_path) && !options().follows_external) {
        family_->has_refused_external = true;
        throw Error(ErrorKind::NotImplemented,
                    name_ + ": " + shown + " lies outside the file's folder; allow that with --follow-external");
    }
    if (remote_) return remote_companion(named_path, shown);
    // ".." is resolved as `is_external` did it, not by the system, which would climb out of a linked folder.
    const fs::path named = path_from_text(named_path).lexically_normal();
    const fs::path path = folder() / named;
    const std::lock_guard lock(family_->mutex);
    auto found = family_->files.find(path.lexically_normal());
    if (found == family_->files.end()) {
        finish_interrupted_save(path);
        std::error_code unknown;
        if (!fs::exists(path, unknown)) throw Error(ErrorKind::NotFound, name_ + ": the file " + shown + " is missing");
        found = family_->files.emplace(path.lexically_normal(), File::open(path)).first;
    }
    return std::make_shared<Input>(path, found->second->name(), found->second, family_);
}

InputPtr Input::remote_companion(const std::string& named_path, const std::string& shown) const {
    const Error missing(ErrorKind::NotFound, name_ + ": the file " + shown + " is missing");
    const fs::path named = path_from_text(named_path).lexically_normal();
    // A file on a server never leads to one on this machine.
    if (named.has_root_path()) throw Error(missing);
    remote::Location location = remote_folder();
    for (const fs::path& part : named) location = part == ".." ? location.parent() : location.child(path_text(part));

    const fs::path key = path_from_text(location.shown()).lexically_normal();
    std::unique_lock lock(family_->mutex);
    if (!family_->files.contains(key)) {
        lock.unlock();
        // A model may have hundreds of shards.
        constexpr std::int64_t first_bytes = 16 << 10;
        const BytesPtr bytes = location.open(cache(), first_bytes);
        if (!bytes) throw Error(missing);
        lock.lock();
        family_->files.try_emplace(key, std::make_shared<const File>(bytes));
    }
    const std::shared_ptr<const File>& file = family_->files.at(key);
    return std::make_shared<Input>(file->path(), file->name(), file, family_,
                                   std::make_shared<remote::Location>(location));
}

std::vector<std::shared_ptr<const File>> Input::files() const {
    const std::lock_guard lock(family_->mutex);
    std::vector<std::shared_ptr<const File>> all;
    for (const auto& [path, file] : family_->files) all.push_back(file);
    return all;
}

}  // namespace loupe
