#include <algorithm>
#include <list>

#include "core/formats/hdf5/helper/host.h"
#include "core/formats/hdf5/library/attributes.h"
#include "core/formats/hdf5/library/chunk_index.h"
#include "core/formats/hdf5/library/dataset_info.h"
#include "core/formats/hdf5/library/edits.h"
#include "core/formats/hdf5/library/objects.h"
#include "core/formats/hdf5/library/transfer.h"

namespace loupe::hdf5 {
namespace {

// No call depends on an earlier one. These only save opening things again.
constexpr std::size_t most_open_files = 16;
constexpr std::size_t most_open_datasets = 16;

struct LibraryFile {
    LibraryFile(std::int64_t file_number, Host& host)
        : number(file_number), driver(host), id(driver.open_file()), references(id) {}

    std::int64_t number;
    Driver driver;
    Id id;
    References references;
};

struct LibraryDataset {
    const LibraryFile* file;
    std::string path;
    Id id;
    TypeMap map;
};

/// Moves the first match to the front of a list, where the most recently used is.
template <class Item, class Matches>
Item* recall(std::list<Item>& items, const Matches& matches) {
    const auto found = std::ranges::find_if(items, matches);
    if (found == items.end()) return nullptr;
    items.splice(items.begin(), items, found);
    return &items.front();
}

class LibraryService final : public Service {
public:
    explicit LibraryService(Host& host) : host_(host) {}

    ~LibraryService() override {
        const Turn turn;
        datasets_.clear();
        files_.clear();
    }

    Buffer answer(const Call& call, std::span<const std::byte> request) override {
        Turn::give_way();
        const Turn turn;
        try {
            LibraryFile& file = file_numbered(call.file_number);
            file.driver.start_call();
            Unpacker in(request);
            Packer out(Signal::Done);
            const auto verb = in.take<Verb>();
            if (verb == Verb::Finish) {
                datasets_.clear();
                check(H5Fclose(file.id.release()));
            } else if (verb != Verb::Open) {
                answer_about(file, in.take<std::string>(), verb, in, out);
            }
            file.driver.throw_if_write_failed();
            return std::move(out.bytes);
        } catch (const std::bad_alloc&) {
            const Error error(ErrorKind::BadFile, "it is damaged, or needs more memory than the HDF5 library may take");
            return Packer(Signal::Failed, error).bytes;
        } catch (...) {
            return Packer(Signal::Failed, Error::from(std::current_exception())).bytes;
        }
    }

private:
    LibraryFile& file_numbered(std::int64_t number) {
        if (auto* const file = recall(files_, [&](const LibraryFile& one) { return one.number == number; }))
            return *file;
        if (files_.size() == most_open_files) {
            datasets_.remove_if([&](const LibraryDataset& dataset) { return dataset.file == &files_.back(); });
            files_.pop_back();
        }
        return files_.emplace_front(number, host_);
    }

    const LibraryDataset& dataset_at(const LibraryFile& file, const std::string& path) {
        const auto is_it = [&](const LibraryDataset& one) { return one.file == &file && one.path == path; };
        if (const auto* const dataset = recall(datasets_, is_it)) return *dataset;
        if (datasets_.size() == most_open_datasets) datasets_.pop_back();
        Id id = open_object(file.id, path);
        TypeMap map = map_type(Id(H5Dget_type(id)));
        return datasets_.emplace_front(LibraryDataset{&file, path, std::move(id), std::move(map)});
    }

    void answer_about(LibraryFile& file, const std::string& path, Verb verb, Unpacker& in, Packer& out) {
        if (verb <= Verb::Mappings) return inspect(file, open_object(file.id, path), verb, in, out);
        if (verb <= Verb::WriteChunk) return use_values(file, dataset_at(file, path), verb, in, out);
        if (verb >= Verb::SetAttribute) {
            const Id object = open_object(file.id, path);
            if (verb == Verb::RemoveAttribute) return remove_attribute(object, in.take<std::string>());
            return write_attribute(object, in.take<NewAttribute>(), file.references);
        }
        datasets_.clear();
        file.references.forget();
        switch (verb) {
            case Verb::MakeGroup: make_groups(file.id, path); break;
            case Verb::Move: move_link(file.id, path, in.take<std::string>()); break;
            case Verb::Retarget: retarget_link(file.id, path, in.take<std::string>()); break;
            case Verb::Remove: remove_link(file.id, path); break;
            default: out.put(describe_dataset(make_dataset(file.id, path, in.take<NewDataset>()), file.references));
        }
    }

    static void inspect(LibraryFile& file, hid_t object, Verb verb, Unpacker& in, Packer& out) {
        switch (verb) {
            case Verb::Links: {
                const std::int64_t first = in.take_number();
                return out.put(read_links(object, first, in.take_number()));
            }
            case Verb::Link: return out.put(read_link(object, in.take<std::string>()));
            case Verb::AttributeNames: return out.put(read_attribute_names(object));
            case Verb::Mappings: return out.put(read_mappings(object));
            default: break;
        }
        const auto names = in.take<std::vector<std::string>>();
        const std::int64_t most_bytes = verb == Verb::AttributeValues ? in.take_number() : 0;
        out.put(names.size());
        for (const std::string& name : names) {
            if (verb == Verb::Describe) {
                out.put(describe_object(object, name, file.references));
            } else {
                out.put(read_attribute(object, name, most_bytes, file.references));
            }
        }
    }

    static void use_values(LibraryFile& file, const LibraryDataset& dataset, Verb verb, Unpacker& in, Packer& out) {
        switch (verb) {
            case Verb::LocateChunks: {
                const auto origins = in.take<std::vector<Dims>>();
                out.put(origins.size());
                for (const Dims& origin : origins) out.put(locate_chunk(file.driver, dataset.id, origin));
                return;
            }
            case Verb::CountChunks: return out.put(count_chunks(dataset.id));
            case Verb::ListChunks: {
                const std::int64_t first = in.take_number();
                return out.put(list_chunks(dataset.id, first, in.take_number()));
            }
            case Verb::ReadBox:
                return out.put_raw(read_box(dataset.id, dataset.map, in.take<Region>(), file.references));
            case Verb::WriteBox: {
                const auto box = in.take<Region>();
                return write_box(dataset.id, dataset.map, box, file.references, in.take_bytes());
            }
            default: {
                const auto origin = in.take<std::vector<hsize_t>>();
                const auto skipped_filters = in.take<std::uint32_t>();
                const auto encoded = in.take_bytes();
                check(H5Dwrite_chunk(dataset.id, H5P_DEFAULT, skipped_filters, origin.data(), encoded.size(),
                                     encoded.data()));
            }
        }
    }

    Host& host_;
    std::list<LibraryFile> files_;
    std::list<LibraryDataset> datasets_;
};

}  // namespace

std::unique_ptr<Service> Service::create(Host& host) {
    return std::make_unique<LibraryService>(host);
}

}  // namespace loupe::hdf5
