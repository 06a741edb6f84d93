//! Splits a server-sent event stream into its frames, leaving their bytes as they are.

use std::borrow::Cow;

use bytes::{Bytes, BytesMut};

#[derive(Default)]
pub struct Frames {
    buffer: BytesMut,
    /// Where the unfinished line starts, and how far it has been searched: no byte is searched twice.
    line_start: usize,
    searched: usize,
}

impl Frames {
    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    pub fn unfinished_bytes(&self) -> usize {
        self.buffer.len()
    }

    /// The next whole frame, with the blank line that ends it.
    pub fn pop(&mut self) -> Option<Bytes> {
        while let Some(offset) = memchr::memchr(b'\n', &self.buffer[self.searched..]) {
            let end = self.searched + offset + 1;
            if matches!(&self.buffer[self.line_start..end], b"\n" | b"\r\n") {
                (self.line_start, self.searched) = (0, 0);
                return Some(self.buffer.split_to(end).freeze());
            }
            (self.line_start, self.searched) = (end, end);
        }
        self.searched = self.buffer.len();
        None
    }
}

/// A frame's data. A comment has none.
pub fn data(frame: &[u8]) -> Option<Cow<'_, [u8]>> {
    let mut lines = frame
        .split(|byte| *byte == b'\n')
        .filter_map(|line| line.strip_prefix(b"data:"))
        .map(<[u8]>::trim_ascii);
    let mut data = Cow::Borrowed(lines.next()?);
    for line in lines {
        data.to_mut().push(b'\n');
        data.to_mut().extend_from_slice(line);
    }
    Some(data)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_do_not_depend_on_where_the_network_splits_them() {
        let stream = b": ping\n\nevent: a\r\ndata: 1\r\n\r\ndata:2\ndata: 3\n\ndata: cut";
        for size in 1..stream.len() {
            let (mut frames, mut seen) = (Frames::default(), Vec::new());
            for piece in stream.chunks(size) {
                frames.push(piece);
                seen.extend(
                    std::iter::from_fn(|| frames.pop()).map(|frame| data(&frame).map(Cow::into_owned)),
                );
            }
            assert_eq!(seen, [None, Some(b"1".to_vec()), Some(b"2\n3".to_vec())]);
            assert_eq!(frames.unfinished_bytes(), 9);
        }
    }
}
