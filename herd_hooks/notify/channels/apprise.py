"""One of Apprise's services, by its URL."""

from functools import partial

from herd_hooks.notify.channel import Channel, ChannelError, Message
from herd_hooks.system.machine.threads import in_own_thread


class AppriseService(Channel):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._url = url

    async def post(self, message: Message) -> None:
        await in_own_thread(partial(self._post, message))

    def _post(self, message: Message) -> None:
        """Apprise does not say why a service failed, nor whether a part arrived, so nothing is tried again."""
        try:
            import apprise
        except ImportError:
            raise ChannelError(
                "Apprise is not installed; install herd-hooks with its extra, `herd-hooks[apprise]`"
            ) from None
        services = apprise.Apprise()
        if not services.add(self._url):
            raise ChannelError("Apprise does not understand this URL; compare it with the service's page in its manual")
        # Declared as text, it is escaped for the services that take HTML.
        body, as_text = message.text or message.title, apprise.NotifyFormat.TEXT
        if not services.notify(title=message.title, body=body, body_format=as_text):
            raise ChannelError("the service did not take the message; try the URL with `apprise -vv -b test URL`")


CHANNEL = AppriseService
