#include <QTest>

#include <cmath>

#include "core/formats/gguf/dequantise.h"
#include "core/formats/gguf/header.h"
#include "core/formats/gguf/metadata.h"
#include "core/formats/gguf/quantised.h"
#include "core/formats/python_loader.h"
#include "core/source/memory_source.h"
#include "tests/core/formats/edited_file.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;
using Act = Step::Kind;
using Kind = StructureEdit::Kind;

namespace {

constexpr auto first_part = "split-00001-of-00002.gguf";
constexpr auto second_part = "split-00002-of-00002.gguf";

std::string gguf_fixture(const std::string& name) {
    return File::open(fixture_path("gguf/" + name))->read_start(1 << 20);
}

std::vector<double> gguf_values(const Container& container, const std::string& name) {
    return stored_source(container, name)->read_all().view().to_vector<double>();
}

Scalar key_value(const Container& container, const std::string& key) {
    return attribute_named(container, "", key).exact().view().at({});
}

SourcePtr zeros_source(const Shape& shape, DType dtype = DType::Float32) {
    return std::make_shared<MemorySource>(Tensor::zeros(shape, dtype));
}

std::string header_start(std::uint64_t tensors, std::uint64_t keys, std::uint32_t version = 3) {
    std::string bytes = "GGUF";
    append_number(bytes, version);
    append_number(bytes, tensors);
    append_number(bytes, keys);
    return bytes;
}

/// A file of one vector "a".
std::string one_tensor_file(std::uint32_t type, std::uint64_t length, const std::string& data) {
    std::string bytes = header_start(1, 0);
    gguf::append_string(bytes, "a", std::endian::little);
    append_number(bytes, std::uint32_t{1});
    append_number(bytes, length);
    append_number(bytes, type);
    bytes.resize(64);
    return bytes + data;
}

}  // namespace

class GgufTest : public QObject {
    Q_OBJECT

private slots:
    void every_instruction_set_gives_the_bits_of_the_gguf_package() {
        const auto file = File::open(fixture_path("gguf/quantised.gguf"));
        const auto container = open_container(file->path());
        int compared = 0;
        for (const gguf::TensorInfo& tensor : gguf::Header::read(*file).tensors) {
            if (!gguf::can_dequantise(*tensor.type)) continue;
            const Tensor expected = stored_source(*container, tensor.name + ".values")->read_all();
            check_source_conformance(*stored_source(*container, tensor.name), expected.view());
            const std::string blocks = file->read_text(tensor.data);
            for (const gguf::Dequantiser* dequantiser : gguf::supported_dequantisers()) {
                Tensor values = Tensor::zeros(expected.shape());
                dequantiser->dequantise(*dequantiser->find(tensor.name), tensor.type->block_bytes,
                                        std::as_bytes(std::span(blocks)), values.view().data());
                QVERIFY2(bytes_of(values.view()) == bytes_of(expected.view()), tensor.name.c_str());
            }
            ++compared;
        }
        QCOMPARE(compared, 13);
    }

    void a_large_tensor_reads_like_its_blocks_one_by_one() {
        for (const std::uint32_t id : {6, 14}) {
            const gguf::TensorType& type = *gguf::tensor_type_by_id(id);
            const Shape shape{37, 5120};
            const std::int64_t count = shape.num_elements() / type.block_elements;
            const std::string blocks = bytes_of(noise_tensor({count * type.block_bytes}, DType::UInt8).view());
            const gguf::Dequantiser& dequantiser = *gguf::supported_dequantisers().front();
            Tensor expected = Tensor::zeros(shape);
            for (std::int64_t block = 0; block < count; ++block) {
                dequantiser.dequantise(
                    *dequantiser.find(type.name), type.block_bytes,
                    std::as_bytes(std::span(blocks)).subspan(block * type.block_bytes, type.block_bytes),
                    expected.view().data() + 4 * block * type.block_elements);
            }
            const StoredTensor stored =
                gguf::open_quantised(bytes_in_memory(blocks, "a"), type, std::endian::little, shape);
            check_source_conformance(*stored.storage, expected.view());
        }
    }

    void mxfp4_is_a_power_of_two_times_e2m1() {
        std::string codes;
        for (int code = 0; code < 16; ++code) codes += static_cast<char>(code | (15 - code) << 4);
        const ScratchFolder folder;
        const auto container =
            open_container(folder.write("a", one_tensor_file(39, 64, '\x81' + codes + '\0' + codes)));
        const std::vector<double> values = gguf_values(*container, "a");
        const std::array<double, 8> e2m1{0, 0.5, 1, 1.5, 2, 3, 4, 6};
        for (int code = 0; code < 16; ++code) {
            const double level = code < 8 ? e2m1[code] : -e2m1[code - 8];
            QCOMPARE(values[code], 4 * level);
            QCOMPARE(values[31 - code], 4 * level);
            QVERIFY(values[32 + code] == std::ldexp(level, -127));
        }
    }

    void the_facts_of_a_cell_give_its_value() {
        const auto container = open_container(fixture_path("gguf/quantised.gguf"));
        for (const auto& [name, zero] :
             std::map<std::string, float>{{"Q4_K", 0}, {"Q6_K", 32}, {"IQ4_XS", 0}, {"Q8_0", 0}}) {
            std::map<std::string, std::string> facts{{"minimum", "0"}};
            for (const Attribute& fact : container->open(name).cell_facts(53)) facts[fact.name] = fact.value;
            const auto number = [&](const char* key) {
                return Scalar::parse(facts.at(key), DType::Float32).to<float>();
            };
            const float level = facts.contains("level") ? number("level") : number("code") - zero;
            QCOMPARE(number("scale") * level + number("minimum"),
                     static_cast<float>(gguf_values(*container, name)[53]));
        }
    }

    void a_type_that_cannot_be_decoded_is_named() {
        const auto container = open_container(fixture_path("gguf/quantised.gguf"));
        const auto entries = entries_by_name(*container);
        QVERIFY(entries.at("codebook").error.find("IQ2_XXS") != std::string::npos);
        QCOMPARE(entries.at("Q4_K").encoding, "Q4_K");
        QCOMPARE(entries.at("Q4_K").encoded_bytes, 144);
        QVERIFY(fails_with(ErrorKind::NotImplemented, "IQ2_XXS", [&] { container->open("codebook"); }));
        QVERIFY(!container->open("Q4_K").read_only_reason.empty());
    }

    void both_byte_orders_and_any_part_give_the_same_model() {
        const auto quantised = gguf_values(*open_container(fixture_path("gguf/quantised.gguf")), "Q4_K.values");
        for (const std::string name : {"little.gguf", "big.gguf", first_part, second_part}) {
            const auto model = open_container(fixture_path("gguf/" + name));
            QCOMPARE(entries_by_name(*model).size(), 4);
            QCOMPARE(stored_source(*model, "w")->shape(), Shape({2, 3}));
            QCOMPARE(gguf_values(*model, "half"), (std::vector<double>{0.5, -2, 7}));
            QCOMPARE(gguf_values(*model, "q"), quantised);
            QCOMPARE(key_value(*model, "general.name").text(), "Größe");
            QCOMPARE(key_value(*model, "largest"), Scalar(UINT64_MAX));
            QCOMPARE(key_value(*model, "epsilon"), Scalar(1e-5F));
            QCOMPARE(key_value(*model, "nested").text(), "[[1, 2], [3]]");
            QCOMPARE(attribute_named(*model, "", "sizes").exact().view().to_vector<int>(), (std::vector{3, -1, 5}));
            const Attribute tokens = attribute_named(*model, "", "tokens");
            QVERIFY(tokens.value.starts_with("['t0', ") && tokens.value.ends_with("'t31', …] (40,)"));
            QCOMPARE(tokens.exact().view().at({39}).text(), "t39");
            QCOMPARE(attribute_named(*model, "", "pieces").exact().view().at({0}),
                     Scalar::from_text("\xe2\x82", DType::Blob));
        }
    }

    void a_missing_part_is_told_and_the_rest_works() {
        const ScratchFolder folder;
        const auto model = open_container(folder.write(second_part, gguf_fixture(second_part)));
        QCOMPARE(entries_by_name(*model).at(first_part).error, "part 1 of 2 is missing");
        QCOMPARE(gguf_values(*model, "ids").back(), -1);
        QVERIFY(fails_with(ErrorKind::NotFound, "part 1 of 2 is missing", [&] { model->open("w"); }));
        const auto renamed = open_container(folder.write("a.gguf", gguf_fixture(first_part)));
        QVERIFY(entries_by_name(*renamed).at("other parts").error.ends_with("-00001-of-00002.gguf"));
    }

    void values_are_saved_where_they_lie() {
        const ScratchFolder folder;
        folder.write(first_part, gguf_fixture(first_part));
        for (const std::string name : {"little.gguf", "big.gguf", second_part}) {
            const auto path = folder.write(name, gguf_fixture(name));
            save_element(path, "w", {1, 2}, -9.F);
            QCOMPARE(gguf_values(*open_container(path), "w"), (std::vector<double>{0, 1, 2, 3, 4, -9}));
            save_element(path, "w", {1, 2}, 5.F);
            QCOMPARE(folder.read(name), gguf_fixture(name));
        }
        QVERIFY(!open_container(folder / second_part)->obstacle({Kind::Remove, "w"}).empty());
    }

    void structure_edits_keep_the_rest() {
        for (const std::string name : {"little.gguf", "big.gguf"}) {
            const ScratchFolder folder;
            const auto path = folder.write(name, gguf_fixture(name));
            save_steps(path, {{Act::Rename, "q", "r"}});
            save_steps(path, {{Act::Rename, "r", "q"}});
            QCOMPARE(folder.read(name), gguf_fixture(name));

            const auto before = open_container(path);
            save_steps(path, {{Act::Statement, "w", "x[...] = 1"},
                              {Act::Rename, "w", "weight"},
                              {Act::Delete, "half"},
                              {Act::Statement, "ids", "x[0] = 7"},
                              {Act::Statement, "ids", "x = x.reshape(2, 1).astype('int16')"},
                              {Act::Duplicate, "q", "added"},
                              {Act::SetAttribute, "", "test.context_length", "4096"},
                              {Act::SetAttribute, "", "epsilon", "0.25"},
                              {Act::SetAttribute, "", "largest", "5"},
                              {Act::SetAttribute, "", "note", "new"},
                              {Act::RemoveAttribute, "", "flag"}});
            const auto after = open_container(path);
            QCOMPARE(entries_by_name(*after).size(), 4);
            QCOMPARE(gguf_values(*after, "weight"), std::vector<double>(6, 1));
            QCOMPARE(gguf_values(*after, "q"), gguf_values(*before, "q"));
            QCOMPARE(stored_source(*after, "ids")->to_string(), "int16 (2, 1)");
            QCOMPARE(gguf_values(*after, "ids"), (std::vector<double>{7, -1}));
            QCOMPARE(gguf_values(*after, "added"), gguf_values(*before, "q"));
            QCOMPARE(key_value(*after, "test.context_length"), Scalar(4096U));
            QCOMPARE(key_value(*after, "epsilon"), Scalar(0.25F));
            QCOMPARE(key_value(*after, "largest"), Scalar(std::uint64_t{5}));
            QCOMPARE(key_value(*after, "note").text(), "new");
            QVERIFY(failure_of([&] { key_value(*after, "flag"); }));
        }
    }

    void what_gguf_cannot_hold_has_an_obstacle() {
        const auto model = open_container(fixture_path("gguf/little.gguf"));
        const std::vector<StructureEdit> edits{
            {Kind::Add, "a", "", zeros_source({1}, DType::UInt8)},
            {Kind::Add, "a", "", zeros_source({1, 1, 1, 1, 1})},
            {Kind::Rename, "w", std::string(64, 'a')},
            {Kind::SetAttribute, "w", "key"},
            {Kind::RemoveAttribute, "", "general.alignment"},
            {Kind::SetAttribute, "", "key", zeros_source({2, 2})},
        };
        for (const StructureEdit& edit : edits) QVERIFY(!model->obstacle(edit).empty());
    }

    void damage_is_told() {
        const ScratchFolder folder;
        const auto is_refused = [&](ErrorKind kind, std::string_view words, const std::string& bytes) {
            return fails_with(kind, words, [&] { open_container(folder.write("a", bytes))->open("a"); });
        };
        QVERIFY(is_refused(ErrorKind::BadFile, "truncated", header_start(std::uint64_t{1} << 60, 0)));
        QVERIFY(is_refused(ErrorKind::NotImplemented, "version 1", header_start(0, 0, 1)));
        QVERIFY(is_refused(ErrorKind::BadFile, "truncated", one_tensor_file(0, 3, "12345678")));
        QVERIFY(is_refused(ErrorKind::BadFile, "not whole Q4_0 blocks", one_tensor_file(2, 33, std::string(99, 'x'))));
        QVERIFY(is_refused(ErrorKind::NotImplemented, "type 77", one_tensor_file(77, 3, "123")));
        std::string nested = header_start(0, 1);
        gguf::append_string(nested, "a", std::endian::little);
        append_number(nested, gguf::array_type);
        for (int level = 0; level < 100; ++level) {
            append_number(nested, gguf::array_type);
            append_number(nested, std::uint64_t{1});
        }
        QVERIFY(is_refused(ErrorKind::BadFile, "nested", nested));
    }

    void python_dequantises_only_the_wanted_rows() {
        const InputPtr input = Input::open(fixture_path("gguf/little.gguf"), {});
        const PythonRequest request{"a.gguf", "q", DType::Float32, {4, 256}, {{2}, {8, 4}}, {true, false}};
        const std::string lines = format_of(*input).python_loader(request).lines;
        QVERIFY(lines.find("x = tensor.data[2]\n") != std::string::npos && lines.ends_with("x = x[..., 8:12]\n"));
    }
};

QTEST_APPLESS_MAIN(GgufTest)
#include "gguf_test.moc"
