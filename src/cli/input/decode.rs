//! Decodes a file a chunk at a time: UTF-8 or UTF-16, any line ends, a byte-order mark, a final Ctrl-Z.

use std::io::{self, ErrorKind};

use encoding_rs::{DecoderResult, UTF_8, UTF_16BE, UTF_16LE};

const CTRL_Z: u8 = 0x1a;

#[derive(Default)]
pub(super) struct Decoder {
    /// Chosen once two bytes have come.
    encoding: Option<encoding_rs::Decoder>,
    head: Vec<u8>,
    decoded: Vec<u8>,
    after_cr: bool,
    /// A Ctrl-Z and the line breaks after it: dropped if nothing else follows.
    held: Vec<u8>,
    lines: usize,
}

impl Decoder {
    /// Appends the text of `bytes`, as far as it is valid. No bytes mean the end of the file.
    pub(super) fn decode(&mut self, bytes: &[u8], text: &mut Vec<u8>) -> io::Result<()> {
        let is_last = bytes.is_empty();
        self.head.extend_from_slice(bytes);
        if self.encoding.is_none() && self.head.len() < 2 && !is_last {
            return Ok(());
        }
        // A byte-order mark overrides this. Without one, UTF-16 shows by the zero half of a first ASCII letter.
        let decoder = self.encoding.get_or_insert_with(|| match self.head[..] {
            [0, 1..=127, ..] => UTF_16BE.new_decoder(),
            [1..=127, 0, ..] => UTF_16LE.new_decoder(),
            _ => UTF_8.new_decoder(),
        });
        // Tools that know nothing of UTF-16 end it with a Ctrl-Z of one byte, so that byte waits for the next.
        let waiting = usize::from(self.head.last() == Some(&CTRL_Z) && (!is_last || decoder.encoding() != UTF_16BE));
        let ready = self.head.len() - waiting;
        let mut decoded = std::mem::take(&mut self.decoded);
        decoded.resize(3 * ready + 16, 0);
        let (result, _, length) =
            decoder.decode_to_utf8_without_replacement(&self.head[..ready], &mut decoded, is_last);
        let encoding = decoder.encoding().name();
        self.head.drain(..ready);

        let before = text.len();
        let normalised = self.normalise(&decoded[..length], text);
        self.decoded = decoded;
        self.lines += text[before..].iter().filter(|&&byte| byte == b'\n').count();
        let found = match result {
            _ if !normalised => "a zero byte, as in a binary file".into(),
            DecoderResult::InputEmpty => return Ok(()),
            _ => format!("bytes that are not {encoding}"),
        };
        let message = format!("line {}: expected text saved as UTF-8 or UTF-16, found {found}", self.lines + 1);
        Err(io::Error::new(ErrorKind::InvalidData, message))
    }

    /// Returns false at a zero byte.
    fn normalise(&mut self, decoded: &[u8], text: &mut Vec<u8>) -> bool {
        let is_plain = decoded.iter().fold(true, |plain, byte| plain & !matches!(*byte, 0 | b'\r' | CTRL_Z));
        if is_plain && !self.after_cr && self.held.is_empty() {
            text.extend_from_slice(decoded);
            return true;
        }
        for &byte in decoded {
            let ends_crlf = std::mem::replace(&mut self.after_cr, byte == b'\r') && byte == b'\n';
            match byte {
                0 => return false,
                _ if ends_crlf => {}
                CTRL_Z if self.held.len() < 64 => self.held.push(byte),
                b'\r' | b'\n' if (1..64).contains(&self.held.len()) => self.held.push(b'\n'),
                _ => {
                    text.append(&mut self.held);
                    text.push(if byte == b'\r' { b'\n' } else { byte });
                }
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8], chunk: usize) -> Result<String, String> {
        let (mut decoder, mut text) = (Decoder::default(), Vec::new());
        for bytes in bytes.chunks(chunk).chain([&[][..]]) {
            decoder.decode(bytes, &mut text).map_err(|error| error.to_string())?;
        }
        Ok(String::from_utf8(text).unwrap())
    }

    #[test]
    fn every_form_gives_the_clean_text_wherever_the_chunks_end() {
        let clean = "1 é\n\n😀\u{1a}x\n";
        for (mark, line_end, tail) in [("", "\n", ""), ("\u{feff}", "\r\n", "\u{1a}"), ("", "\r", "\u{1a}\r\n")] {
            let text = format!("{mark}{}{tail}", clean.replace('\n', line_end));
            let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [[&little[..], &[CTRL_Z]].concat(), little, big, text.into_bytes()] {
                (1..8).for_each(|chunk| assert_eq!(decoded(&bytes, chunk).as_deref(), Ok(clean), "{bytes:?}"));
            }
        }
    }

    #[test]
    fn what_is_not_text_is_named_with_its_line() {
        assert!(decoded(b"ab\r\n\xe9t\xe9", 3).unwrap_err().starts_with("line 2: expected text"));
        assert!(
            decoded(b"ab\n\nc\0", 64)
                .unwrap_err()
                .contains("line 3: expected text saved as UTF-8 or UTF-16, found a zero")
        );
    }
}
