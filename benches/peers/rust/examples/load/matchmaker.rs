//! Just enough HTTP and JSON for Colyseus's matchmaker.

use peers::Fallible;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

const REQUEST: &[u8] = b"POST /matchmake/joinOrCreate/world HTTP/1.1\r\n\
    Host: 127.0.0.1\r\n\
    Connection: close\r\n\
    Content-Type: application/json\r\n\
    Content-Length: 2\r\n\
    \r\n\
    {}";

/// Returns the path at which to take the seat.
pub async fn reserve_seat(port: u16) -> Fallible<String> {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).await?;
    stream.write_all(REQUEST).await?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await?;

    let process = string_field(&reply, "processId")?;
    let room = string_field(&reply, "roomId")?;
    let session = string_field(&reply, "sessionId")?;
    Ok(format!("{process}/{room}?sessionId={session}"))
}

fn string_field<'a>(reply: &'a str, key: &str) -> Result<&'a str, String> {
    // Split at the quotes, `"key":"value"` is the key, a colon and the value.
    let value = reply.split('"').skip_while(|part| *part != key).nth(2);
    value.ok_or_else(|| format!("no {key} in the matchmaker's reply: {reply}"))
}
