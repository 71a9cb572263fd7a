//! Every kind of file gives the same answer however it was saved.

use crate::Folder;

/// The forms that leave the text as it is.
fn encodings(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        (windows + "\x1a").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.trim_end().into(),
    ]
}

fn with_stray_space(text: &str) -> Vec<Vec<u8>> {
    let stray = [
        format!("\n{}", text.replace('\n', "\n\n")),
        text.replace(' ', "\t").replace('\n', " \u{a0}\n "),
        text.replace(' ', "\u{a0}"),
    ];
    encodings(text).into_iter().chain(stray.map(String::into_bytes)).collect()
}

#[test]
fn every_form_gives_the_answer_of_the_clean_file() {
    let printed = |flags| crate::run(&format!("fewest solve lights-out --count {flags}")).out;
    let spaced_json = printed("--json").replace(' ', "").replace(',', ", ");
    let files = [
        ("fewest judge uva-11730 file", "6 12\n6 13\n0 0\n", true),
        ("fewest solve file", "# up\nstate n: 0..=9 = 0\nmove up {\n  n += 1\n}\ngoal n == 2\n", true),
        ("fewest solve pancake --set stack=@file", "[3, 1,\n4, 2]\n", true),
        ("fewest replay lights-out file", &printed(""), true),
        ("fewest replay lights-out file", &spaced_json, true),
        ("fewest solve sokoban --set map=@file", " ####\n #@$.#\n ####\n", false),
        ("fewest relabel @file 'b a é'", "a b é\n", false),
    ];
    for (line, text, is_space_free) in files {
        let clean = Folder::new().with("file", text).run(line);
        assert_eq!((clean.status, clean.err.as_str()), (0, ""), "{line}");
        for bytes in if is_space_free { with_stray_space(text) } else { encodings(text) } {
            let ran = Folder::new().with("file", &bytes).run(line);
            assert_eq!(
                (ran.status, &ran.out, &ran.err),
                (0, &clean.out, &clean.err),
                "{line}: {:?}",
                String::from_utf8_lossy(&bytes)
            );
        }
    }
}

#[test]
fn answers_before_bytes_that_are_not_text_are_kept() {
    let ran = Folder::new().with("file", b"12\n11\n1\xe9\n").run("fewest judge rainy-day file");
    assert_eq!(ran.says(2, "file, line 3").says(2, "UTF-8").out, "1\n");
}

#[test]
fn a_byte_that_is_no_utf_8_is_harmless_in_a_note_and_an_error_in_data() {
    let (graph, level) = ("weighted-graph --set source=a --set target=b --set edges=@file", "sokoban --set map=@file");
    for (question, bytes, status, words) in [
        (level, &b"#####\n#@$.#\n#####\nAuthor: Fran\xe7ois\n"[..], 0, "1 move"),
        (graph, b"# caf\xe9s\na b 4\n", 0, "cost 4"),
        (graph, b"a caf\xe9 4\ncaf\xe8 b 1\n", 2, "line 1"),
        ("word-ladder --set from=cat --set to=cot --set dictionary=@file", b"cat\nc\xf4t\n", 2, "line 2"),
        ("file", b"# caf\xe9\nstate n: 0..=1 = 0\nmove up { n += 1 }\ngoal n == 1", 0, "1 move"),
        ("file", b"state c: bool = false\ngoal \"\xe9\" == \"\xe8\"", 2, "UTF-8"),
        ("relabel-by-map --set to=ab --set from=@file", b"a\xe9", 2, "UTF-8"),
    ] {
        Folder::new().with("file", bytes).run(&format!("fewest solve {question}")).says(status, words);
    }
}

#[test]
fn an_empty_file_and_utf_16_without_its_mark_are_refused() {
    let unmarked = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter("0 4 1\n".encode_utf16().flat_map(bytes));
    for (bytes, words) in [
        (Vec::new(), "is empty"),
        (b"\xef\xbb\xbf \n".into(), "is empty"),
        (unmarked(u16::to_le_bytes), "UTF-16"),
        (unmarked(u16::to_be_bytes), "UTF-16"),
    ] {
        Folder::new().with("file", bytes).run("fewest solve weighted-graph --set edges=@file").says(2, words);
    }
}

#[test]
fn an_answer_says_what_was_read() {
    let folder =
        Folder::new().with("file", "%%MatrixMarket matrix coordinate integer symmetric\n3 3 2\n2 1 7\n3 2 4\n");
    let (question, read) =
        ("weighted-graph --set edges=@file --set source=1 --set target=3", "3 nodes and 2 two-way edges");
    folder.run(&format!("fewest solve {question}")).says(0, &format!("\nread {read}, as Matrix Market\n"));
    for command in ["solve", "explore"] {
        let answer = folder.run(&format!("fewest {command} {question} --json")).json(0);
        assert_eq!(answer["read"], serde_json::json!([format!("{read}, as Matrix Market")]));
    }
}
