#include <fmt/core.h>

#include <QTest>

#include <algorithm>
#include <numeric>
#include <random>

#include "core/document/document.h"
#include "core/formats/pickle/escapes.h"
#include "core/formats/python_loader.h"
#include "core/io/byte_reader.h"
#include "core/io/io_error.h"
#include "core/io/zip/zip_archive.h"
#include "core/io/zip/zip_writer.h"
#include "core/source/chunk_cache.h"
#include "core/view/expression.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;
using namespace std::string_literals;

namespace {

constexpr std::string_view torch_w = "float32 (2, 3): 0.0 1.0 2.0 3.0 4.0 5.0";

std::string torch_fixture(const std::string& name) {
    return File::open(fixture_path("torch/" + name))->read_start(INT64_MAX);
}

/// "int8 (2,): 1 2", once the source has passed the conformance suite.
std::string conforming_text(const Source& source) {
    const Tensor values = source.read_all();
    check_source_conformance(source, values.view());
    std::string text = source.to_string() + ":";
    for (std::int64_t position = 0; position < values.shape().num_elements(); ++position) {
        text += " " + values.view().at(values.shape().unravel(position)).to_string();
    }
    return text;
}

std::string tensor_text(const Container& file, const std::string& name) {
    return conforming_text(*stored_source(file, name));
}

Attribute torch_attribute(const Container& file, const std::string& owner, const std::string& key) {
    const std::vector<Attribute> all = file.attributes(owner);
    const auto found = std::ranges::find(all, key, &Attribute::name);
    return found == all.end() ? Attribute{key, "(missing)"} : *found;
}

void fill_torch_tensor(Document& document, const std::string& name, const std::string& view, const std::string& value) {
    const OpenTensor tensor = document.open_tensor(name);
    const ViewMap map = ViewExpression::parse(view).apply(tensor.map);
    tensor.fill(map, Scalar::parse(value, map.dtype().value()));
}

std::string pickled_text(std::string_view text) {
    std::string opcode = "X";
    append_number(opcode, static_cast<std::uint32_t>(text.size()));
    return opcode + std::string(text);
}

/// The opcodes for a NumPy array of the two bytes 7 and 8.
std::string pickled_array() {
    return "cnumpy.core.numeric\n_frombuffer\n(C\2\7\10cnumpy\ndtype\n" + pickled_text("u1") + "\x85RK\2\x85" +
           pickled_text("C") + "tR";
}

/// Lists it, and reads every attribute and a corner of every tensor. Returns how many tensors it could read.
int read_through(const std::filesystem::path& path) {
    const auto file = open_container(path);
    int count = 0;
    const auto read_attributes = [&](const std::string& name) {
        for (const Attribute& attribute : file->attributes(name)) {
            if (attribute.exact) attribute.exact();
        }
    };
    read_attributes("");
    for (const auto& [name, entry] : entries_by_name(*file)) {
        read_attributes(name);
        if (entry.is_group || !entry.error.empty()) continue;
        const SourcePtr source = stored_source(*file, name);
        Region corner = Region::all(source->shape());
        for (int axis = 0; axis < corner.ndim(); ++axis)
            corner[axis].count = std::min<std::int64_t>(corner[axis].count, 2);
        source->read(corner);
        ++count;
    }
    return count;
}

}  // namespace

class TorchTest : public QObject {
    Q_OBJECT

    ScratchFolder folder_;

    std::unique_ptr<Container> open_bytes(std::string_view bytes) const {
        return open_container(folder_.write("a", bytes));
    }
    std::unique_ptr<Container> open_pickle(const std::string& opcodes) const {
        return open_bytes("\x80\4" + opcodes + ".");
    }
    static std::unique_ptr<Container> open_fixture(const std::string& name) {
        return open_container(fixture_path("torch/" + name));
    }

    /// A zip fixture, in which `change` may alter each member. One that it leaves without a name is dropped.
    std::filesystem::path rezipped(const std::string& fixture, ZipMethod method,
                                   const std::function<void(std::string& name, std::string& content)>& change) const {
        const auto archive = ZipArchive::open(File::open(fixture_path("torch/" + fixture)));
        const DirectWriter file(folder_.write("a", ""));
        Progress progress;
        ZipWriter writer(file, progress);
        for (const ZipMember& member : archive->members()) {
            std::string name = member.name;
            std::string content = archive->read_start(member, member.size_bytes);
            change(name, content);
            if (!name.empty()) writer.add(name, ZipContent::of(content), method);
        }
        writer.finish();
        return file.path();
    }

private slots:
    void reads_views_and_nested_containers() {
        for (const char* fixture : {"checkpoint.pt", "legacy.pt"}) {
            const auto file = open_fixture(fixture);
            QCOMPARE(tensor_text(*file, "model/w"), torch_w);
            QCOMPARE(tensor_text(*file, "model/turned"), "float32 (3, 2): 0.0 3.0 1.0 4.0 2.0 5.0");
            QCOMPARE(tensor_text(*file, "model/part"), "float32 (2,): 4.0 5.0");
            QCOMPARE(tensor_text(*file, "model/wide"), "float32 (2, 2): 1.0 1.0 1.0 1.0");
            QCOMPARE(tensor_text(*file, "optimizer/state/0/step"), "int64 (): 7");
            QCOMPARE(tensor_text(*file, "conj"), "complex64 (2,): 1.0-2.0j 3.0+4.0j");
            QCOMPARE(tensor_text(*file, "neg"), "int16 (2,): -1 2");
            QCOMPARE(tensor_text(*file, "half"), "bfloat16 (2, 3): 0.0 1.0 2.0 3.0 4.0 5.0");
            QCOMPARE(tensor_text(*file, "empty"), "float32 (0, 3):");
            QVERIFY(fails_with(ErrorKind::NotFound, "is a group", [&] { file->open("model"); }));
        }
    }

    void gives_other_values_as_attributes() {
        const auto file = open_fixture("checkpoint.pt");
        QCOMPARE(torch_attribute(*file, "", "epoch").exact().view().at({}), Scalar(std::int64_t{3}));
        QCOMPARE(torch_attribute(*file, "", "losses").exact().view().to_vector<double>(), (std::vector{1.5, 2.0}));
        const Attribute groups = torch_attribute(*file, "optimizer", "param_groups");
        QCOMPARE(groups.value, "[{'lr': 0.5, 'betas': (0.9, 0.99)}]");
        QVERIFY(groups.is_json);
        QCOMPARE(groups.exact().view().at({}).text(), R"([{"lr": 0.5, "betas": [0.9, 0.99]}])");
    }

    void reads_quantised_sparse_and_rare_tensors() {
        const auto file = open_fixture("special.pt");
        QCOMPARE(tensor_text(*file, "q"), "float32 (3, 2): 0.0 3.0 1.0 4.0 2.0 5.0");
        QCOMPARE(tensor_text(*file, "q (codes)"), "uint8 (3, 2): 3 9 5 11 7 13");
        QCOMPARE(tensor_text(*file, "channels"), "float32 (2, 3): 0.0 1.0 2.0 3.0 4.0 4.0");
        QCOMPARE(file->open("channels").cell_facts(4).at(0).value, "16");
        QCOMPARE(file->open("channels").cell_facts(4).at(1).value, "0.25");
        QCOMPARE(tensor_text(*file, "nibbles"), torch_w);
        for (const char* name : {"coo", "bsc"}) {
            QCOMPARE(tensor_text(*file, name), "float32 (2, 4): 0.0 1.0 0.0 0.0 2.0 0.0 0.0 3.0");
        }
        QCOMPARE(tensor_text(*file, "coo (values)"), "float32 (3,): 1.0 2.0 3.0");
        QCOMPARE(tensor_text(*file, "uint16"), "uint16 (2, 3): 0 1 2 3 4 5");
        QCOMPARE(tensor_text(*file, "float4"), "float4_e2m1fn (1, 4): 0.5 1.0 1.5 2.0");
        QCOMPARE(tensor_text(*file, "nested/1"), "float32 (1,): 3.0");
        const auto entries = entries_by_name(*file);
        QVERIFY(entries.at("q (codes)").is_interpretation && !entries.at("q").is_interpretation);
        QCOMPARE(entries.at("meta").shape, (Shape{3, 4}));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "meta tensor", [&] { file->open("meta"); }));
    }

    void looks_inside_unknown_classes_and_calls_nothing() {
        const auto file = open_fixture("special.pt");
        QCOMPARE(tensor_text(*file, "trap/inside"), torch_w);
        QCOMPARE(torch_attribute(*file, "trap", "class").value, "posix.mkdir");
        QVERIFY(!std::filesystem::exists("called"));
        QCOMPARE(tensor_text(*file, "args/mean"), "float32 (3,): 0.0 1.0 2.0");
        QCOMPARE(torch_attribute(*file, "args", "lr").value, "0.1");
    }

    void names_the_tensors_of_modules_as_a_state_dict_does() {
        for (const char* fixture : {"module.pt", "script.pt"}) {
            const auto file = open_fixture(fixture);
            QCOMPARE(entries_by_name(*file).size(), 1U);
            QCOMPARE(tensor_text(*file, "0.0.weight"), torch_w);
        }
        QCOMPARE(torch_attribute(*open_fixture("module.pt"), "", "0.0.in_features").value, "3");
    }

    void reads_numpy_arrays_in_every_spelling() {
        std::vector<std::uint8_t> bytes(256);
        std::iota(bytes.begin(), bytes.end(), 0);
        for (const char* fixture : {"arrays0.pkl", "arrays2.pkl", "arrays5.pkl", "arrays.joblib"}) {
            const auto file = open_fixture(fixture);
            check_source_conformance(*stored_source(*file, "bytes"),
                                     ConstTensorView(bytes.data(), {256}, DType::UInt8));
            QCOMPARE(tensor_text(*file, "fortran"), "float64 (2, 3): 0.0 1.0 2.0 3.0 4.0 5.0");
            QCOMPARE(stored_source(*file, "record")->read_all().view().at({0}).to_string(),
                     "(258, 2020-01-02, [3, 4])");
            QCOMPARE(tensor_text(*file, "words"), "str (2,): 'é\\\\\\n' '😀'");
            QCOMPARE(tensor_text(*file, "tensor"), torch_w);
            QCOMPARE(torch_attribute(*file, "", "scalar").exact().view().at({}), Scalar(0.5F));
            QCOMPARE(torch_attribute(*file, "", "big").value, "-1180591620717411303424");
        }
    }

    void decodes_escaped_bytes_from_any_place() {
        const std::string plain = bytes_of(noise_tensor({100'000}, DType::UInt8).view());
        std::map<pickle::Spelling, std::string> spelled;
        for (const unsigned char byte : plain) {
            const std::string itself(1, static_cast<char>(byte));
            spelled[pickle::Spelling::Utf8] +=
                byte < 0x80 ? itself : std::string{char(0xc0 | byte >> 6), char(byte & 0xbf)};
            spelled[pickle::Spelling::Quoted] += byte < 0x80 && byte != '\\' ? itself : fmt::format("\\x{:02x}", byte);
            spelled[pickle::Spelling::RawUnicode] +=
                byte == '\\' || byte < 32 ? fmt::format("\\u{:04x}", byte) : itself;
        }
        for (const auto& [spelling, text] : spelled) {
            const BytesPtr bytes = pickle::unescaped_bytes(bytes_in_memory(text, "a"), spelling, 100'001);
            QVERIFY(bytes->read_text({70'001, 20'000}) == plain.substr(70'001, 20'000));
            QVERIFY(bytes->read_text({0, 100'000}) == plain);
            QVERIFY(fails_with(ErrorKind::BadFile, "ends early", [&] { bytes->read_text({99'999, 2}); }));
            QCOMPARE(pickle::unescaped_bytes(bytes_in_memory(text, "a"), spelling, std::nullopt)->size_bytes(),
                     100'000);
        }
    }

    void reads_what_python_2_wrote() {
        const auto file =
            open_bytes("(dp1\nS'k\\xc3\\xa9y'\np2\nccollections\nOrderedDict\n((l(lS'w'\na" + pickled_array() +
                       "aatRp7\nsS'old'\n(imodel\nNet\n(dS'bias'\ng7\nsS'on'\nI01\nsS'n'\nL5L\nsbs.");
        QCOMPARE(tensor_text(*file, "kéy/w"), "uint8 (2,): 7 8");
        QCOMPARE(tensor_text(*file, "old/bias/w"), "uint8 (2,): 7 8");
        QCOMPARE(torch_attribute(*file, "old", "on").value, "True");
        QCOMPARE(torch_attribute(*file, "old", "n").value, "5");
    }

    void numbers_pickles_in_a_row_and_keys_that_look_alike() {
        const std::string one = "\x80\4" + pickled_array() + ".";
        const auto row = open_bytes(one + one + one.substr(0, 20));
        QCOMPARE(tensor_text(*row, "1"), "uint8 (2,): 7 8");
        QVERIFY(torch_attribute(*row, "", "warning").value.starts_with("the last 20 bytes"));
        const auto keys = open_pickle("(K\1" + pickled_array() + "\x94" + pickled_text("1") + "h\0K\1N\x86h\0d"s);
        for (const char* name : {"1", "1 #2", "(1, None)"}) QCOMPARE(tensor_text(*keys, name), "uint8 (2,): 7 8");
    }

    void ends_on_cycles_and_on_exponential_sharing() {
        const auto cycle = open_pickle("]\x94(" + pickled_array() + "h\0e"s);
        QCOMPARE(entries_by_name(*cycle).size(), 1U);
        QCOMPARE(torch_attribute(*cycle, "", "1").value, "the whole file again");

        std::string doubling;
        for (int level = 0; level < 60; ++level) doubling += "2\x86";
        const auto shared = entries_by_name(*open_pickle(pickled_array() + doubling));
        QCOMPARE(shared.size(), 61U);
        const Attribute vast = torch_attribute(*open_pickle("N" + doubling), "", "value");
        QVERIFY(vast.value.size() < 3000 && vast.exact().view().at({}).text().size() < 5000);

        const auto deep = entries_by_name(*open_pickle(pickled_array() + std::string(100'000, '\x85')));
        QCOMPARE(deep.rbegin()->second.error, "it passes the limit of 100 levels of nesting");
    }

    void refuses_damaged_pickles_with_the_cause() {
        const auto is_refused = [&](const std::string& opcodes, std::string_view words) {
            return fails_with(ErrorKind::BadFile, words, [&] { open_pickle(opcodes); });
        };
        QVERIFY(is_refused("N\xff", "at byte 3: 0xff is no opcode"));
        QVERIFY(is_refused("N(\x85", "an operand is missing"));
        QVERIFY(is_refused("j\xff\xff\xff\x7f", "has not made"));
        QVERIFY(is_refused("K\1K\2a", "filled like a container"));
        QVERIFY(is_refused("\x8e\xff\xff\xff\xff\xff\xff\xff\x7f", "truncated"));
        QVERIFY(is_refused(std::string(4'200'000, ')'), "limit of 4194304 containers"));
    }

    void a_bad_storage_disables_only_its_tensors() {
        const std::string legacy = torch_fixture("legacy.pt");
        const int whole_count = read_through(folder_.write("a", legacy));
        const int cut_count = read_through(folder_.write("a", legacy.substr(0, legacy.size() - 1)));
        QVERIFY(cut_count > 0 && cut_count < whole_count);

        const auto file = open_container(rezipped("checkpoint.pt", ZipMethod::Stored, [](auto& name, auto& content) {
            if (name.ends_with("data/0")) content.resize(20);
            if (name.ends_with("data/1")) name.clear();
        }));
        QVERIFY(fails_with(ErrorKind::BadFile, "outside its storage of 5", [&] { file->open("model/w"); }));
        QVERIFY(fails_with(ErrorKind::BadFile, "lacks the storage '1'", [&] { file->open("optimizer/state/0/step"); }));
        QCOMPARE(tensor_text(*file, "model/wide"), "float32 (2, 2): 1.0 1.0 1.0 1.0");
        QVERIFY(fails_with(ErrorKind::BadFile, "truncated",
                           [&] { open_bytes(torch_fixture("module.pt").substr(0, 900)); }));
    }

    void reads_and_saves_a_big_endian_archive() {
        const auto path = rezipped("checkpoint.pt", ZipMethod::Deflated, [](auto& name, auto& content) {
            if (name.ends_with("byteorder")) content = "big";
            if (name.ends_with("data/1")) std::ranges::reverse(content);
        });
        const auto document = Document::open(path, std::make_shared<ChunkCache>());
        QCOMPARE(tensor_text(*document->container(), "optimizer/state/0/step"), "int64 (): 7");
        fill_torch_tensor(*document, "optimizer/state/0/step", "x", "258");
        Progress progress;
        document->save(progress);
        QCOMPARE(ZipArchive::open(File::open(path))->content("checkpoint/data/1")->read_start(8), "\0\0\0\0\0\0\1\2"s);
    }

    void an_edit_shows_in_every_view_and_is_saved() {
        for (const char* fixture : {"checkpoint.pt", "legacy.pt"}) {
            const auto path = folder_.write("a", torch_fixture(fixture));
            const auto document = Document::open(path, std::make_shared<ChunkCache>());
            fill_torch_tensor(*document, "model/turned", "x[1]", "-1");
            QCOMPARE(conforming_text(*document->read_tensor("model/part").values), "float32 (2,): -1.0 5.0");
            fill_torch_tensor(*document, "neg", "x[0]", "300");
            fill_torch_tensor(*document, "z", "x[0]", "5+6j");
            QVERIFY(fails_with(ErrorKind::NotImplemented, "another view",
                               [&] { fill_torch_tensor(*document, "conj", "x[0]", "0"); }));
            Progress progress;
            document->save(progress);

            const auto saved = open_container(path);
            QCOMPARE(tensor_text(*saved, "model/w"), "float32 (2, 3): 0.0 -1.0 2.0 3.0 -1.0 5.0");
            QCOMPARE(tensor_text(*saved, "neg"), "int16 (2,): 300 2");
            QCOMPARE(tensor_text(*saved, "conj"), "complex64 (2,): 5.0-6.0j 3.0+4.0j");
            QCOMPARE(folder_.read("a").size(), torch_fixture(fixture).size());
        }
    }

    void saves_codes_and_arrays_where_they_lie() {
        const auto edit = [&](const char* fixture, const char* name, const char* shown) {
            const auto document =
                Document::open(folder_.write("a", torch_fixture(fixture)), std::make_shared<ChunkCache>());
            fill_torch_tensor(*document, name, "x[0, 1]", "9");
            Progress progress;
            document->save(progress);
            return stored_source(*open_container(folder_ / "a"), shown)->read_all().view().to_vector<double>();
        };
        const std::vector<double> edited{0, 9, 2, 3, 4, 5};
        QCOMPARE(edit("special.pt", "nibbles (codes)", "nibbles"), (std::vector<double>{0, 4, 2, 3, 4, 5}));
        QCOMPARE(edit("script.pt", "0.0.weight", "0.0.weight"), edited);
        QCOMPARE(edit("arrays5.pkl", "fortran", "fortran"), edited);
        QCOMPARE(edit("arrays5.pkl", "tensor", "tensor"), edited);
        QCOMPARE(edit("arrays.joblib", "fortran", "fortran"), edited);
        QVERIFY(fails_with(ErrorKind::NotImplemented, "as text", [&] { edit("arrays2.pkl", "tensor", ""); }));
    }

    void shows_what_object_arrays_hold() {
        const auto archive = open_fixture("objects.npz");
        QCOMPARE(tensor_text(*archive, "ragged/1"), "float64 (3,): 0.0 1.0 2.0");
        QCOMPARE(tensor_text(*archive, "lists"), "ragged(int64) (2,): [1, 2] [3]");
        QCOMPARE(tensor_text(*archive, "plain"), "int64 (2,): 0 1");
        QCOMPARE(entries_by_name(*archive).at("config").dtype_name, "object");
        QCOMPARE(torch_attribute(*archive, "config", "lr").value, "0.5");
        QVERIFY(!archive->open("ragged/0").read_only_reason.empty());
        QVERIFY(!archive->obstacle({StructureEdit::Kind::Remove, "ragged/0"}).empty());
        QCOMPARE(archive->obstacle({StructureEdit::Kind::Remove, "ragged"}), "");

        const auto lone = open_fixture("objects.npy");
        QCOMPARE(tensor_text(*lone, "w"), torch_w);
        QCOMPARE(torch_attribute(*lone, "", "epoch").value, "3");
        QCOMPARE(tensor_text(*open_bytes(torch_fixture("objects.npy") + torch_fixture("objects.npy")), "arr_1/w"),
                 torch_w);
    }

    void tells_python_the_way_to_a_tensor() {
        const auto lines = [](const char* fixture, const char* name) {
            const auto path = fixture_path("torch/"s + fixture);
            const SourcePtr source = stored_source(*open_container(path), name);
            const PythonRequest request{path_text(path),
                                        name,
                                        source->dtype(),
                                        source->shape(),
                                        Region::all(source->shape()),
                                        std::vector<bool>(source->shape().dims().size())};
            const std::string all = format_of(*Input::open(path, {})).python_loader(request).lines;
            return all.substr(all.rfind("x = x"));
        };
        QCOMPARE(lines("legacy.pt", "optimizer/state/0/step"),
                 "x = x['optimizer']['state'][0]['step'].detach().numpy(force=True)\n");
        QCOMPARE(lines("module.pt", "0.0.weight"),
                 "x = x.__getattr__('0').__getattr__('0').weight.detach().numpy(force=True)\n");
        QCOMPARE(lines("objects.npy", "w"), "x = x.item()['w']\n");
    }

    void changed_bytes_give_values_or_an_error() {
        std::mt19937 random(1);
        for (const char* fixture : {"legacy.pt", "special.pt", "arrays0.pkl", "arrays.joblib", "objects.npy"}) {
            const std::string original = torch_fixture(fixture);
            int opened_count = 0;
            for (int round = 0; round < 200; ++round) {
                std::string bytes = original;
                bytes[random() % bytes.size()] =
                    round % 2 == 0 ? static_cast<char>(random()) : bytes[random() % bytes.size()];
                const auto error = failure_of([&] { read_through(folder_.write("a", bytes)); });
                QVERIFY2(!error || std::string_view(error->what()).starts_with(path_text(folder_ / "a")),
                         error ? error->what() : "");
                opened_count += error ? 0 : 1;
            }
            QVERIFY(opened_count > 0 && opened_count < 200);
        }
    }
};

QTEST_APPLESS_MAIN(TorchTest)
#include "torch_test.moc"
