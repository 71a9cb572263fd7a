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
    let spaced_json = printed("--json").replace(',', ", ");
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
    assert_eq!(ran.says(2, "file, line 3: expected text saved as UTF-8 or UTF-16").out, "1\n");
}
