"""The pages, behind the guards and the login."""

from flask import Flask, g, redirect, request, url_for
from jinja2 import StrictUndefined
from werkzeug.wrappers import Response

from sparkwright.console import failures, guards, markup
from sparkwright.console.login import BearerLogin, token_of_cookie, token_of_proxy
from sparkwright.console.pages import actions, advice, backfill, job, jobs, log, overview, schedules, servers, usage
from sparkwright.console.reach import MOST_NAMESPACES
from sparkwright.console.visit import Site, Visit
from sparkwright_sidecar import __version__
from sparkwright_sidecar.spark.names import is_dns_label

_PAGES = (overview, jobs, job, log, advice, schedules, servers, usage, actions, backfill)
# None of these reads the cluster for an unknown user.
_OPEN_TO_ALL = ("static", "healthz", "sign_in", "sign_out")
_NAMESPACES_COOKIE = "sparkwright-namespaces"
_YEAR = 365 * 86400


def create_app(site: Site) -> Flask:
    app = Flask("sparkwright.console")
    app.wsgi_app = guards.under_any_root(app.wsgi_app)  # type: ignore[assignment,method-assign]
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    markup.install(app.jinja_env)
    failures.install(app, site)
    for each in _PAGES:
        app.register_blueprint(each.pages)
    app.add_url_rule("/healthz", "healthz", lambda: "ok\n")
    if isinstance(site.login, BearerLogin):
        _add_sign_in(app, site.login)

    @app.before_request
    def admit() -> None:
        if request.endpoint != "healthz":  # A kubelet asks by the pod's address.
            guards.check_host(site.hosts)
        guards.refuse_cross_site_writes()
        if request.endpoint not in _OPEN_TO_ALL:
            g.visit = Visit(site, site.login.user())
            _recall_namespaces(g.visit)

    @app.after_request
    def finish(response: Response) -> Response:
        if visit := g.get("visit"):
            _remember_namespaces(visit, response)
        return guards.add_headers(response)

    @app.context_processor
    def context() -> dict[str, object]:
        has_pasted = isinstance(site.login, BearerLogin) and token_of_cookie() and not token_of_proxy()
        return {"site": site, "visit": g.get("visit"), "has_pasted": has_pasted, "release": __version__}

    return app


def _add_sign_in(app: Flask, login: BearerLogin) -> None:
    @app.route("/sign-in", methods=["GET", "POST"])
    def sign_in() -> Response:
        if request.method != "POST":  # The form is what any page shows to who is not signed in.
            return redirect(url_for("overview.show"))
        return login.sign_in(request.form.get("token", ""), request.form.get("target", ""))

    app.add_url_rule("/sign-out", "sign_out", login.sign_out, methods=["POST"])


def _recall_namespaces(visit: Visit) -> None:
    """The browser keeps the namespaces that its user had to name, since the console keeps nothing."""
    if not visit.reach.named:
        for name in reversed(request.cookies.get(_NAMESPACES_COOKIE, "").split(".")[:MOST_NAMESPACES]):
            if is_dns_label(name):
                visit.reach.try_namespace(name)


def _remember_namespaces(visit: Visit, response: Response) -> None:
    if (named := ".".join(visit.reach.named)) and named != request.cookies.get(_NAMESPACES_COOKIE):
        response.set_cookie(_NAMESPACES_COOKIE, named, _YEAR, path=guards.cookie_path(), httponly=True, samesite="Lax")
