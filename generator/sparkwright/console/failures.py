"""The page for each way in which a request can fail."""

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, InternalServerError

from sparkwright.console.login import BearerLogin, token_of_proxy
from sparkwright.console.visit import Loading, Site
from sparkwright.errors import InputError
from sparkwright.live import lookup
from sparkwright.live.client import ApiError, Unreachable
from sparkwright.live.failures import describe_refusal

_HEADINGS = {
    400: "That cannot be done",
    401: "Not signed in",
    403: "No access",
    404: "Not found",
    421: "Unknown host",
    429: "The console is full",
    500: "The console has failed",
    502: "The cluster refused the request",
    503: "The cluster does not answer",
}


def install(app: Flask, site: Site) -> None:
    is_shared = isinstance(site.login, BearerLogin)

    def page(status: int, message: str) -> ResponseReturnValue:
        if status == 401 and is_shared and not token_of_proxy():
            target = request.form.get("target", "/") if request.method == "POST" else request.full_path.rstrip("?")
            return render_template("sign_in.html", message=message, target=target), status
        heading = _HEADINGS.get(status, "That request is not understood")
        return render_template("error.html", status=status, heading=heading, message=message), status

    @app.errorhandler(HTTPException)
    def of_ours(error: HTTPException) -> ResponseReturnValue:
        if isinstance(error, InternalServerError):
            return page(500, "This is a fault in sparkwright. The console's log has the details.")
        return page(error.code or 400, error.description or "")

    @app.errorhandler(InputError)
    def of_a_command(error: InputError) -> ResponseReturnValue:
        return page(404 if isinstance(error, lookup.NotFound) else 400, str(error))

    @app.errorhandler(ApiError)
    def of_the_server(error: ApiError) -> ResponseReturnValue:
        if error.status == 401:
            remedy = "Sign in again." if is_shared else "Sign in to it again, and restart `sparkwright console`."
            return page(401, f"The cluster does not accept your credentials. They may have expired. {remedy}")
        return page(error.status if error.status in (403, 404) else 502, describe_refusal(error))

    @app.errorhandler(Unreachable)
    def of_the_network(error: Unreachable) -> ResponseReturnValue:
        # The reason names the API server's address, and it may not be known yet who is asking.
        return page(503, "The API server cannot be reached." if is_shared else str(error))

    @app.errorhandler(Loading)
    def while_loading(_: Loading) -> ResponseReturnValue:
        return render_template("loading.html"), 202
