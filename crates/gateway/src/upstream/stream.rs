//! Reads a provider's event stream, keeping its ending apart from its tokens.

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use http_body_util::BodyExt;
use hyper::body::Incoming;

use super::Failure;
use crate::protocol::answer::{Frame, Meter};
use crate::protocol::sse::{self, Frames};

/// For one event, and for the events of the ending together.
const EVENT_BYTES_MAX: usize = 8 << 20;
const LAST_BYTES_WAIT: Duration = Duration::from_secs(1);

pub enum Piece {
    Tokens(Bytes),
    /// Everything from the last choice's finish onward.
    Ending(Bytes),
}

pub struct Stream {
    /// Gone once the provider has nothing more to say.
    body: Option<Incoming>,
    silence_max: Duration,
    frames: Frames,
    ending: BytesMut,
    has_begun: bool,
    /// How the stream ended, kept until the tokens before that are handed over.
    end: Option<Result<(), Failure>>,
}

impl Stream {
    pub fn new(body: Incoming, silence_max: Duration) -> Self {
        Self {
            body: Some(body),
            silence_max,
            frames: Frames::default(),
            ending: BytesMut::new(),
            has_begun: false,
            end: None,
        }
    }

    pub async fn next(&mut self, meter: &mut Meter) -> Result<Piece, Failure> {
        loop {
            let tokens = self.take_frames(meter);
            if !tokens.is_empty() {
                return Ok(Piece::Tokens(tokens.freeze()));
            }
            if let Some(end) = self.end.take() {
                end?;
                // A connection is reused only after its body has been read to the end.
                self.body.take().map(|mut body| {
                    tokio::spawn(async move { tokio::time::timeout(LAST_BYTES_WAIT, body.frame()).await })
                });
                return Ok(Piece::Ending(self.ending.split().freeze()));
            }
            if self.frames.unfinished_bytes() + self.ending.len() > EVENT_BYTES_MAX {
                return Err(Failure::broken("an event in its stream was too large"));
            }
            let Some(body) = &mut self.body else {
                self.end = Some(if meter.is_complete() {
                    Ok(())
                } else {
                    Err(Failure::broken("its stream was cut off"))
                });
                continue;
            };
            match tokio::time::timeout(self.silence_max, body.frame())
                .await
                .map_err(|_| Failure::timeout())?
            {
                Some(Ok(frame)) => self.frames.push(frame.data_ref().map_or(&[], |data| data)),
                Some(Err(_)) => self.body = None,
                None => {
                    // Some servers leave out the last blank line.
                    self.frames.push(b"\n\n");
                    self.body = None;
                }
            }
        }
    }

    /// Everything that arrived together leaves together.
    fn take_frames(&mut self, meter: &mut Meter) -> BytesMut {
        let mut tokens = BytesMut::new();
        while self.end.is_none()
            && let Some(frame) = self.frames.pop()
        {
            // A keep-alive comment is not the answer's first byte: the call can still fail over.
            self.has_begun = self.has_begun || sse::data(&frame).is_some();
            match meter.read_frame(frame) {
                Frame::Pass(frame) if self.has_begun => tokens.extend_from_slice(&frame),
                Frame::Pass(_) | Frame::Drop => {}
                Frame::Hold(frame) => self.ending.extend_from_slice(&frame),
                Frame::Last(frame) => {
                    self.ending.extend_from_slice(&frame);
                    self.end = Some(Ok(()));
                }
                Frame::Broken(cause) => self.end = Some(Err(Failure::broken(cause))),
            }
        }
        tokens
    }
}
