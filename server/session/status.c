#include "server/session/status.h"

#include "server/session/hub_private.h"

/* So that a producer that only renews its token is not reported as gone. */
#define RECONNECT_GRACE (1500 * G_TIME_SPAN_MILLISECOND)

/* What all idle viewers may ask for between them, so that their cost has a bound. */
enum {
    ASKS_PER_SECOND = 250
};

static Pwr__SessionStatus__State state_of(const struct pwr_session *session)
{
    if (session->is_removed)
        return PWR__SESSION_STATUS__STATE__REMOVED;
    if (!session->scene)
        return session->producer ? PWR__SESSION_STATUS__STATE__AWAITED
                                 : PWR__SESSION_STATUS__STATE__MISSING;
    if (session->producer)
        return PWR__SESSION_STATUS__STATE__LIVE;
    if (!pwr_session_storage_is_unfinished(session->storage))
        return PWR__SESSION_STATUS__STATE__FINISHED;
    bool may_return = session->producer_left_at &&
                      g_get_monotonic_time() - session->producer_left_at < RECONNECT_GRACE;
    return may_return ? PWR__SESSION_STATUS__STATE__LIVE : PWR__SESSION_STATUS__STATE__ABANDONED;
}

GBytes *pwr_session_status_pack(const struct pwr_session *session, bool is_loading)
{
    Pwr__SessionStatus status = PWR__SESSION_STATUS__INIT;
    status.state = is_loading ? PWR__SESSION_STATUS__STATE__LOADING : state_of(session);
    bool is_in_grace = status.state == PWR__SESSION_STATUS__STATE__LIVE && !session->producer;
    if (!is_in_grace)
        status.rest_seconds = (uint32_t)(session->hub->status_askers / ASKS_PER_SECOND);
    if (session->scene)
        status.age_seconds =
            (double)MAX(g_get_real_time() - session->updated_at, 0) / G_TIME_SPAN_SECOND;
    Pwr__ServerEnvelope envelope = PWR_MESSAGE(
        server_envelope, .body_case = PWR__SERVER_ENVELOPE__BODY_STATUS, .status = &status);
    return pwr_message_pack(&envelope.base);
}
