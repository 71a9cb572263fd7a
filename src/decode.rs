//! A saved file as plain text: UTF-8 with LF line ends, without a byte-order mark or a final Ctrl-Z.

use std::cell::Cell;
use std::io::{self, BufRead, ErrorKind, Read};
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

const CHUNK: usize = 1 << 13;
const CTRL_Z: u8 = 0x1a;
const REPLACEMENT: &[u8] = "\u{fffd}".as_bytes();

/// The bytes on their way to the decoder. That turns bad bytes into U+FFFD without a word, so those that the file
/// really holds are counted here, and any more are an error.
struct Saved<R> {
    bytes: R,
    encoding: &'static Encoding,
    length: u64,
    /// The last few bytes.
    tail: u32,
    replacements: Rc<Cell<u64>>,
}

impl<R: Read> Read for Saved<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut length = self.bytes.read(buffer)?;
        // Tools that know nothing of UTF-16 end it with a Ctrl-Z of one byte.
        if length == 0 && self.encoding == UTF_16LE && self.length % 2 == 1 && self.tail as u8 == CTRL_Z {
            length = [0].as_slice().read(buffer)?;
        }
        if self.encoding == UTF_8 && buffer[..length].is_ascii() {
            self.tail = 0;
            return Ok(length);
        }
        for &byte in &buffer[..length] {
            (self.length, self.tail) = (self.length + 1, self.tail << 8 | u32::from(byte));
            let is_replacement = match self.tail.to_be_bytes() {
                [_, 0xef, 0xbf, 0xbd] => self.encoding == UTF_8,
                [.., 0xfd, 0xff] => self.encoding == UTF_16LE && self.length.is_multiple_of(2),
                [.., 0xff, 0xfd] => self.encoding == UTF_16BE && self.length.is_multiple_of(2),
                _ => false,
            };
            self.replacements.update(|count| count + u64::from(is_replacement));
        }
        Ok(length)
    }
}

type Head = io::Cursor<Vec<u8>>;

pub(crate) struct Text<R> {
    decoder: DecodeReaderBytes<Saved<io::Chain<Head, R>>, Vec<u8>>,
    encoding: &'static Encoding,
    replacements: Rc<Cell<u64>>,
    decoded: Vec<u8>,
    text: Vec<u8>,
    at: usize,
    after_cr: bool,
    /// A Ctrl-Z and the line breaks after it: dropped if nothing else follows.
    held: Vec<u8>,
    lines: usize,
    /// What was found that is not text. It is reported after the text before it.
    found: Option<String>,
}

impl<R: Read> Text<R> {
    pub(crate) fn new(mut bytes: R) -> io::Result<Self> {
        let mut head = Vec::new();
        bytes.by_ref().take(2).read_to_end(&mut head)?;
        // UTF-16 shows by its byte-order mark, or by the zero half of a first ASCII character.
        let encoding = match head[..] {
            [0xff, 0xfe] | [1..=127, 0] => UTF_16LE,
            [0xfe, 0xff] | [0, 1..=127] => UTF_16BE,
            _ => UTF_8,
        };
        let (replacements, text, held) = <(Rc<_>, _, _)>::default();
        let saved = Saved {
            bytes: Head::new(head).chain(bytes),
            encoding,
            length: 0,
            tail: 0,
            replacements: Rc::clone(&replacements),
        };
        let decoder =
            DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build_with_buffer(saved, vec![0; CHUNK])?;
        Ok(Self {
            decoder,
            encoding,
            replacements,
            decoded: vec![0; CHUNK],
            text,
            at: 0,
            after_cr: false,
            held,
            lines: 0,
            found: None,
        })
    }

    /// Appends the first `length` decoded bytes to the text, as far as they are text.
    fn normalise(&mut self, length: usize) -> Result<(), String> {
        let decoded = &self.decoded[..length];
        let is_plain = decoded.iter().fold(true, |plain, byte| plain & !matches!(*byte, 0 | b'\r' | CTRL_Z | 0xef));
        if is_plain && !self.after_cr && self.held.is_empty() {
            self.text.extend_from_slice(decoded);
            return Ok(());
        }
        for (place, &byte) in decoded.iter().enumerate() {
            if decoded[place..].starts_with(REPLACEMENT) {
                let left = self.replacements.get().checked_sub(1);
                self.replacements.set(left.ok_or_else(|| format!("bytes that are not {}", self.encoding.name()))?);
            }
            let ends_crlf = std::mem::replace(&mut self.after_cr, byte == b'\r') && byte == b'\n';
            match byte {
                0 => return Err("a zero byte, as in a binary file".into()),
                _ if ends_crlf => {}
                CTRL_Z if self.held.len() < 64 => self.held.push(byte),
                b'\r' | b'\n' if (1..64).contains(&self.held.len()) => self.held.push(b'\n'),
                _ => {
                    self.text.append(&mut self.held);
                    self.text.push(if byte == b'\r' { b'\n' } else { byte });
                }
            }
        }
        Ok(())
    }
}

impl<R: Read> BufRead for Text<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.at == self.text.len() {
            if let Some(found) = &self.found {
                let message = format!("line {}: expected text saved as UTF-8 or UTF-16, found {found}", self.lines + 1);
                return Err(io::Error::new(ErrorKind::InvalidData, message));
            }
            let length @ 1.. = self.decoder.read(&mut self.decoded)? else { break };
            self.text.clear();
            (self.at, self.found) = (0, self.normalise(length).err());
            // Sums of one byte vectorise best.
            let line_ends = |stretch: &[u8]| stretch.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>();
            self.lines += self.text.chunks(128).map(|stretch| usize::from(line_ends(stretch))).sum::<usize>();
        }
        Ok(&self.text[self.at..])
    }

    fn consume(&mut self, amount: usize) {
        self.at += amount;
    }
}

impl<R: Read> Read for Text<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8], chunk: usize) -> Result<String, String> {
        let empty: Box<dyn Read> = Box::new(io::empty());
        let pieces = bytes.chunks(chunk).fold(empty, |before, piece| Box::new(before.chain(piece)));
        Text::new(pieces).and_then(io::read_to_string).map_err(|error| error.to_string())
    }

    #[test]
    fn every_form_gives_the_clean_text_wherever_the_chunks_end() {
        let clean = "1 é\n\n😀\u{1a}x\u{fffd}\u{fd00}\u{ff}\n";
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
        let cases: [(&[u8], usize, &str); 7] = [
            (b"ab\r\n\xe9t\xe9", 2, "bytes that are not UTF-8"),
            (b"\xef\xbf\xbd\n\xc3", 2, "bytes that are not UTF-8"),
            (b"a\xefxyz\xbf\xbd", 1, "bytes that are not UTF-8"),
            (b"ab\n\nc\0", 3, "a zero byte"),
            (b"\xff\xfea\0\n\0\x00\xd8b\0", 2, "bytes that are not UTF-16LE"),
            (b"a\0\n\0b", 2, "bytes that are not UTF-16LE"),
            // Unmarked UTF-16 that begins beyond ASCII is not recognised.
            (b"\xe9\0a\0", 1, "bytes that are not UTF-8"),
        ];
        for ((bytes, line, found), chunk) in cases.into_iter().flat_map(|case| [(case, 1), (case, 64)]) {
            let expected = format!("line {line}: expected text saved as UTF-8 or UTF-16, found {found}");
            assert!(decoded(bytes, chunk).unwrap_err().starts_with(&expected), "{bytes:?}");
        }
    }
}
