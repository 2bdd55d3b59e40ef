"""The kubelet's side of a port forward over a WebSocket, for one port."""

import base64
import hashlib
import select
import socket
from contextlib import suppress

from websocket import ABNF, WebSocketException, frame_buffer

from sparkwright.sandbox.process import LOOPBACK

_HANDSHAKE_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
_DATA, _ERRORS = b"\0", b"\1"


def serve_port_forward(request, port, local_port):
    """`request` is an HTTP handler that has read the upgrade's headers."""
    digest = hashlib.sha1((request.headers["Sec-WebSocket-Key"] + _HANDSHAKE_GUID).encode()).digest()
    headers = [
        "HTTP/1.1 101 Switching Protocols",
        "Connection: Upgrade",
        "Upgrade: websocket",
        f"Sec-WebSocket-Accept: {base64.b64encode(digest).decode()}",
        f"Sec-WebSocket-Protocol: {request.headers['Sec-WebSocket-Protocol']}",
    ]
    peer = request.connection
    peer.sendall("\r\n".join([*headers, "", ""]).encode())

    def send(data, opcode=ABNF.OPCODE_BINARY):
        peer.sendall(ABNF(fin=1, opcode=opcode, mask_value=0, data=data).format())

    def receive(size):
        if not (data := peer.recv(size)):
            raise ConnectionResetError
        return data

    frames = frame_buffer(receive, skip_utf8_validation=True)
    with suppress(OSError, WebSocketException), socket.create_connection((LOOPBACK, local_port)) as local:
        for channel in (_DATA, _ERRORS):
            send(channel + port.to_bytes(2, "little"))
        while True:
            if peer.pending() or peer in select.select([peer, local], [], [])[0]:
                if (frame := frames.recv_frame()).opcode == ABNF.OPCODE_CLOSE:
                    break
                local.sendall(frame.data[1:])
            elif data := local.recv(65536):
                send(_DATA + data)
            else:
                break
        send(b"", ABNF.OPCODE_CLOSE)
