; A boat takes the farmer and at most one thing across. Nothing may be left on a bank with what it eats.
(define (domain river)
  (:requirements :adl)
  (:types thing bank)
  (:predicates (boat ?bank - bank) (on ?thing - thing ?bank - bank) (eats ?eater ?food - thing))

  (:action row
    :parameters (?from ?to - bank)
    :precondition (and (boat ?from) (not (= ?from ?to))
                       (not (exists (?a ?b - thing) (and (eats ?a ?b) (on ?a ?from) (on ?b ?from)))))
    :effect (and (not (boat ?from)) (boat ?to)))

  (:action ferry
    :parameters (?thing - thing ?from ?to - bank)
    :precondition (and (boat ?from) (not (= ?from ?to)) (on ?thing ?from)
                       (forall (?a ?b - thing)
                         (imply (and (eats ?a ?b) (on ?a ?from) (on ?b ?from)) (or (= ?a ?thing) (= ?b ?thing)))))
    :effect (and (not (boat ?from)) (boat ?to) (not (on ?thing ?from)) (on ?thing ?to))))
